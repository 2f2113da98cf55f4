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

// Why the text cannot be an end of the period, or "" if it can.
function faultOf(end, typed) {
  if (isDateOrEmpty(typed) || typed === data.about[end] || data.about.versions.includes(typed)) return "";
  const forms = "Type it as 2023, 2023-05 or 2023-05-17";
  if (data.about.live) return `"${typed}" is not a date or a version. ${forms}, or as a release's tag.`;
  return `"${typed}" is not a date. ${forms}. For a version, use "kg view --${end}" or "kg serve".`;
}

function periodNotice() {
  if (!state.since && !state.until) return DEFAULT_NOTICE;
  const [since, until] = datesOfPeriod();
  if (until && since.slice(0, until.length) > until) return "Since is later than Until, so nothing fits.";
  if (data.about.live) return "The picture was chosen anew for these dates. Undated pull requests are left out.";
  return 'A file can only thin out what it holds. "kg view --since" and "kg serve" choose anew for the dates.';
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
    target.ariaInvalid = String(Boolean(fault));
    if (fault) {
      byId("notice").textContent = fault;
      return;
    }
    changeState(() => {
      delete target.dataset.typing;
      return { [target.id]: typed };
    });
  };
}
