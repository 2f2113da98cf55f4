// The page around the canvas: selection, search, the legend, the dates and the theme.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  byId("theme").textContent = dark ? "Light" : "Dark";
}

setTheme(prefersDark.matches);
const graph = new Graph(byId("graph"), data.nodes, data.edges);

function select(id, { centre = true } = {}) {
  graph.selected = id;
  byId("panel").hidden = !id;
  if (id) fillPanel(byId("panel"), graph, graph.nodes.get(id), select);
  graph.paint();
  graph.network.setSize("100%", "100%");
  if (id && centre) graph.network.focus(id, { scale: Math.max(0.9, graph.network.getScale()), locked: false });
  graph.network.redraw();
}

function search(text) {
  const wanted = text.trim().toLowerCase();
  const members = (node) => (node.members ? node.facts.map((fact) => fact.value) : []);
  const matches = [...graph.nodes.values()]
    .flatMap((node) => [
      { node, name: node.name, more: node.heading ?? "" },
      ...members(node).map((name) => ({ node, name, more: "", note: `among ${node.name}` })),
    ])
    .filter(({ name, more }) => `${name} ${more}`.toLowerCase().includes(wanted))
    .sort((one, other) => (other.name.toLowerCase() === wanted) - (one.name.toLowerCase() === wanted)
      || Boolean(one.more) - Boolean(other.more));
  const rows = matches.slice(0, 12).map(({ node, name, more, note }) => element(
    "button",
    { onclick: () => { byId("matches").hidden = true; select(node.id); } },
    name, " ", element("span", { className: "muted" }, note || more || KINDS[graph.kindOf(node)].label),
  ));
  if (!rows.length) rows.push(element("p", { className: "muted" }, "Nothing in this picture matches."));
  byId("matches").replaceChildren(...rows.map((row) => element("li", {}, row)));
  byId("matches").hidden = !wanted;
}

function swatch(classes, colour) {
  return element("span", { className: `swatch ${classes}`, style: `--colour: var(--${colour})` });
}

function legendButton(key, label, picture) {
  const button = element("button", { type: "button", ariaPressed: "true", title: "Show or hide" }, picture, label);
  button.onclick = () => {
    if (!graph.hidden.delete(key)) graph.hidden.add(key);
    button.ariaPressed = String(!graph.hidden.has(key));
    graph.paint();
  };
  return button;
}

function buildLegend() {
  const kinds = new Set([...graph.nodes.values()].map((node) => graph.kindOf(node)));
  const relations = new Set(graph.edges.flatMap((edge) => edge.relations.map(([name]) => name)));
  for (const [key, { label, colour, shape, look }] of Object.entries(KINDS)) {
    if (kinds.has(key)) byId("kinds").append(legendButton(key, label, swatch(`${shape} ${look ?? ""}`, colour)));
  }
  for (const [key, { label, colour, width }] of Object.entries(RELATIONS)) {
    const picture = swatch("edge", colour);
    picture.style.borderTopWidth = `${Math.ceil(1.4 * width)}px`;
    if (relations.has(key)) byId("relations").append(legendButton(key, label, picture));
  }
  byId("relations").append(element("span", { className: "key muted" }, swatch("edge dashed", "muted"), "inferred"));
}

function buildSlider() {
  const pulls = [...graph.nodes.values()].filter((node) => node.kind === "PullRequest");
  const days = [...new Set(pulls.map((pull) => pull.day).filter(Boolean))].sort();
  const undated = pulls.filter((pull) => !pull.day).length;
  const [since, until] = [byId("since"), byId("until")];
  byId("dates").hidden = days.length < 2;
  since.max = until.max = until.value = days.length - 1;
  const limit = ({ target }) => {
    if (since.valueAsNumber > until.valueAsNumber) since.value = until.value = target.value;
    const period = [days[since.value], days[until.value]];
    graph.period = period[0] === days[0] && period[1] === days.at(-1) ? null : period;
    byId("period").textContent = period.join(" to ") + (graph.period && undated ? `, without ${undated} undated` : "");
    graph.paint();
  };
  since.oninput = until.oninput = limit;
  limit({ target: until });
}

buildLegend();
buildSlider();
graph.network.on("click", ({ nodes, edges }) => {
  byId("matches").hidden = true;
  const edge = nodes.length ? undefined : graph.edges[edges[0]];
  select(nodes[0] ?? edge?.from ?? null, { centre: false });
  if (edge) fillEdgePanel(byId("panel"), graph, edge, select);
});
byId("search").oninput = (event) => search(event.target.value);
byId("search").onkeydown = ({ key }) => {
  const first = byId("matches").querySelector("button");
  if (key === "Enter") first?.click();
  if (key === "ArrowDown") first?.focus();
};
document.onkeydown = ({ key }) => {
  if (key !== "Escape") return;
  byId("matches").hidden = true;
  select(null);
};
byId("fit").onclick = () => graph.fit();
byId("theme").onclick = () => { setTheme(document.documentElement.dataset.theme !== "dark"); graph.paint(); };
prefersDark.onchange = () => { setTheme(prefersDark.matches); graph.paint(); };

if (graph.nodes.has(data.about.focus)) select(data.about.focus, { centre: false });
graph.network.setSize("100%", "100%");
graph.network.redraw();
graph.fit();
// On a phone the whole picture is too small to have labels, so start in its middle. Fit still shows all of it.
if (graph.network.getScale() < 0.45) graph.network.moveTo({ scale: 0.75 });
