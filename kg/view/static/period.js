// The fields Since and Until, which limit the picture to a period.

// Whether the text is a year, a month, a day or empty. February 30 comes back from a Date as a day in March.
function isDateOrEmpty(typed) {
  return !typed || (/^[1-9]\d{3}(-\d\d){0,2}$/.test(typed) && Boolean(new Date(typed).toJSON()?.startsWith(typed)));
}

// The ends of the period that are dates. Only the store knows what a version has, and it has chosen the picture by that.
function datesOfPeriod() {
  return [state.since, state.until].map((end) => (isDateOrEmpty(end) ? end : ""));
}

// Whether a day lies in the period, each end of which is a year, a month or a day.
// A pull request with no date is in no period.
function inPeriod(day) {
  const [since, until] = datesOfPeriod();
  if (!since && !until) return true;
  return Boolean(day) && day >= since && day.slice(0, until.length) <= until;
}

// The server could not read the `ends` of a period.
class PeriodError extends RequestError {
  constructor(message, ends) {
    super(message);
    this.ends = ends;
  }
}

// Why the text cannot be an end of the period, or "" if it may be. Only the server can judge a version.
function faultOf(end, typed) {
  if (isDateOrEmpty(typed) || typed === data.about[end]) return "";
  const notADate = `"${typed}" is not a date. Type it as 2023, 2023-05 or 2023-05-17.`;
  if (!data.about.live) return `${notADate} For a version, use "kg view --${end}" or "kg serve".`;
  return /^\d{4}-\d\d-\d\d$/.test(typed) ? notADate : "";
}

// Mark a field as wrong, and say why. A phone has the notice far below, so it shows the reason at the fields too.
function showFault(end, fault) {
  byId(end).ariaInvalid = "true";
  byId("period-fault").textContent = fault;
  byId("notice").textContent = fault;
}

function showRefusedPeriod({ message, ends }) {
  for (const end of ["since", "until"].filter((each) => ends[each] !== state[each])) {
    byId(end).value = ends[end];
    byId(end).dataset.typing = "yes";
    showFault(end, message);
  }
}

// A field that is still being corrected stays marked.
function clearPeriodFaults() {
  for (const field of [byId("since"), byId("until")]) {
    if (!field.dataset.typing) field.ariaInvalid = "false";
  }
  if (byId("dates").querySelector("[aria-invalid=true]")) return;
  byId("period-fault").textContent = "";
  byId("notice").textContent = periodNotice();
}

function periodNotice() {
  if (!state.since && !state.until) return DEFAULT_NOTICE;
  const [since, until] = datesOfPeriod();
  if (until && since.slice(0, until.length) > until) return "Since is later than Until, so nothing fits.";
  if (!data.about.live) return 'A file can only thin out what it holds. "kg view --since" and "kg serve" choose anew for the dates.';
  if (since === state.since && until === state.until) return "The picture was chosen anew for these dates. Undated pull requests are left out.";
  return "The picture was chosen anew, from the version's own repository. Since leaves out what its version has, and Until keeps it.";
}

// Put the state's dates into the fields. What is being typed into one field stays while the other one loads.
function showPeriod() {
  for (const end of ["since", "until"]) {
    if (!byId(end).dataset.typing) byId(end).value = state[end];
  }
}

function setUpPeriodFields() {
  byId("dates").onsubmit = (event) => event.preventDefault();
  byId("dates").oninput = ({ target }) => { target.dataset.typing = "yes"; };
  byId("dates").onchange = ({ target }) => {
    const typed = target.value.trim();
    const fault = faultOf(target.id, typed);
    if (fault) {
      showFault(target.id, fault);
      return;
    }
    changeState(() => {
      delete target.dataset.typing;
      clearPeriodFaults();
      return { [target.id]: typed };
    });
  };
  byId("versions").replaceChildren(...data.about.versions.map((version) => element("option", version)));
}
