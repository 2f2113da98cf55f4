// The legend, which hides kinds of node and edge, and the dates.

// Or nothing. February 30 comes back from a Date as a day in March.
function isDate(typed) {
  return !typed || (/^[1-9]\d{3}(-\d\d){0,2}$/.test(typed) && Boolean(new Date(typed).toJSON()?.startsWith(typed)));
}

function swatch(classes, colour) {
  return element("span", { className: `swatch ${classes}`, style: `--colour: var(--${colour})` });
}

function legendButton(key, label, picture) {
  const toggled = (hidden) => (hidden.includes(key) ? hidden.filter((other) => other !== key) : [...hidden, key]);
  return element("button", {
    id: `legend-${key}`,
    type: "button",
    ariaPressed: String(!state.hidden.includes(key)),
    title: "Show or hide",
    onclick: () => change(({ hidden }) => ({ hidden: toggled(hidden) })),
  }, picture, label);
}

function buildLegend() {
  const kinds = new Set([...graph.nodes.values()].map((node) => graph.kindOf(node)));
  const relations = new Set([...graph.edges.values()].flatMap((edge) => edge.relations.map(([name]) => name)));
  byId("kinds").replaceChildren();
  for (const [key, { label, colour, shape, look }] of Object.entries(KINDS)) {
    if (kinds.has(key)) byId("kinds").append(legendButton(key, label, swatch(`${shape} ${look ?? ""}`, colour)));
  }
  byId("relations").replaceChildren();
  for (const [key, { label, colour, width }] of Object.entries(RELATIONS)) {
    const picture = swatch("edge", colour);
    picture.style.borderTopWidth = `${Math.ceil(1.4 * width)}px`;
    if (relations.has(key)) byId("relations").append(legendButton(key, label, picture));
  }
  byId("relations").append(element("span", { className: "key muted" }, swatch("edge dashed", "muted"), "inferred"));
}

// Each end is a year, a month or a day. A pull request with no date is in no period.
function inPeriod(day) {
  if (!state.since && !state.until) return true;
  return Boolean(day) && day >= state.since && day.slice(0, state.until.length) <= state.until;
}

function periodNotice() {
  if (!state.since && !state.until) return HINT;
  if (state.until && state.since.slice(0, state.until.length) > state.until) return "Since is later than Until, so nothing fits.";
  if (data.about.live) return "The picture was chosen anew for these dates. Undated pull requests are left out.";
  return 'A file can only thin out what it holds. "kg view --since" and "kg serve" choose anew for the dates.';
}

// What is being typed into one end stays, while the other one loads.
function showPeriod() {
  for (const end of ["since", "until"]) {
    if (!byId(end).dataset.typing) byId(end).value = state[end];
  }
}

function offerPeriod() {
  byId("dates").onsubmit = (event) => event.preventDefault();
  byId("dates").oninput = ({ target }) => { target.dataset.typing = "yes"; };
  byId("dates").onchange = ({ target }) => {
    const typed = target.value.trim();
    target.ariaInvalid = String(!isDate(typed));
    if (!isDate(typed)) {
      byId("notice").textContent = `"${typed}" is not a date. Type it as 2023, 2023-05 or 2023-05-17.`;
      return;
    }
    change(() => {
      delete target.dataset.typing;
      return { [target.id]: typed };
    });
  };
}
