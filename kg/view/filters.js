// The legend, which hides kinds of node and edge, and the sliders, which limit the dates. Both follow the picture.

function swatch(classes, colour) {
  return element("span", { className: `swatch ${classes}`, style: `--colour: var(--${colour})` });
}

function legendButton(key, label, picture) {
  const ariaPressed = String(!graph.hidden.has(key));
  const button = element("button", { type: "button", ariaPressed, title: "Show or hide" }, picture, label);
  button.onclick = () => {
    if (!graph.hidden.delete(key)) graph.hidden.add(key);
    button.ariaPressed = String(!graph.hidden.has(key));
    graph.paint();
    keepInAddress();
  };
  return button;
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

function buildSliders() {
  const pulls = [...graph.nodes.values()].filter((node) => node.kind === "PullRequest");
  const summed = [...graph.edges.values()].flatMap((edge) => Object.values(edge.days ?? {}).flatMap(Object.keys));
  const known = new Set([...pulls.map((pull) => pull.day), ...summed, ...(graph.period ?? [])]);
  const hasUndated = known.delete("");
  const days = [...known].sort();
  const [since, until] = [byId("since"), byId("until")];
  const showPeriod = () => {
    const period = graph.period ?? [days[0], days.at(-1)];
    byId("period").textContent = period.join(" to ") + (graph.period && hasUndated ? ", without the undated" : "");
  };
  byId("dates").hidden = days.length < 2;
  since.max = until.max = days.length - 1;
  [since.value, until.value] = graph.period?.map((day) => days.indexOf(day)) ?? [0, days.length - 1];
  since.oninput = until.oninput = ({ target }) => {
    if (since.valueAsNumber > until.valueAsNumber) since.value = until.value = target.value;
    const period = [days[since.value], days[until.value]];
    graph.period = period[0] === days[0] && period[1] === days.at(-1) ? null : period;
    showPeriod();
    graph.paint();
  };
  since.onchange = until.onchange = keepInAddress;
  showPeriod();
}
