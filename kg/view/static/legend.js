// The legend. A click on one of its buttons hides or shows a kind of node or edge.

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
    onclick: () => changeState(({ hidden }) => ({ hidden: toggled(hidden) })),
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
