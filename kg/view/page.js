// What a click does, and the address, which keeps the state so that a link shows the same picture.

followTheme(() => graph.paint());
const graph = new Graph(byId("graph"), data.nodes, data.edges);
const undrawn = new Undrawn(data.undrawn);
const steps = []; // What has been added to the picture, in order.

function select(id, { centre = true } = {}) {
  graph.selected = id;
  byId("panel").hidden = !id;
  if (id) fillPanel(graph.nodes.get(id));
  graph.paint();
  graph.network.setSize("100%", "100%");
  if (id && centre) graph.network.focus(id, { scale: Math.max(0.9, graph.network.getScale()), locked: false });
  graph.network.redraw();
  keepInAddress();
}

async function expand(id) {
  const node = graph.nodes.get(id);
  const pull = node.members && node.edges[0].from;
  try {
    byId("notice").textContent = await unfold(node);
    steps.push(["expand", id]);
  } catch (error) {
    if (!(error instanceof ServerError)) throw error;
    byId("notice").textContent = error.message;
  }
  buildLegend();
  buildSliders();
  select(pull || id);
}

// Select a node, wherever it is: in the picture, undrawn in the file, or only in the store.
function reveal(id) {
  if (!graph.nodes.has(id) && data.about.live) {
    top.location.href = viewOf(id);
    return;
  }
  if (!graph.nodes.has(id)) {
    const pull = undrawn.edges.has(id) ? id : [...undrawn.edges.values()].flat().find((edge) => edge.to === id).from;
    undrawn.draw([undrawn.nodes.get(pull)], { x: 0, y: 0 });
    steps.push(["reveal", id]);
    buildLegend();
    buildSliders();
  }
  select(id);
}

function keepInAddress() {
  const state = [
    ...steps,
    ...[...graph.hidden].map((key) => ["hide", key]),
    ...(graph.period ?? []).map((day, at) => [at ? "until" : "since", day]),
    ...(graph.selected ? [["select", graph.selected]] : []),
  ];
  history.replaceState(null, "", `${location.pathname}${location.search}${state.length ? "#" : ""}${new URLSearchParams(state)}`);
}

async function start() {
  const state = new URLSearchParams(location.hash.slice(1));
  const selected = state.get("select");
  graph.hidden = new Set(state.getAll("hide"));
  if (state.has("since") && state.has("until")) graph.period = [state.get("since"), state.get("until")];
  for (const [step, id] of state) {
    if (step === "expand" && graph.nodes.has(id)) await expand(id);
    if (step === "reveal" && undrawn.nodes.has(id)) reveal(id);
  }
  buildLegend();
  buildSliders();
  buildSearch();
  select(graph.nodes.has(selected) ? selected : null, { centre: false });
  graph.fit();
  // On a phone the whole picture is too small to have labels, so start in its middle. Fit still shows all of it.
  if (graph.network.getScale() < 0.45) graph.network.moveTo({ scale: 0.75 });
  document.body.ariaBusy = "false";
}

let pendingClick;
graph.network.on("click", ({ nodes, edges }) => {
  const edge = nodes.length ? undefined : graph.edges.get(edges[0]);
  const id = nodes[0] ?? edge?.from ?? null;
  const show = () => {
    select(id, { centre: false });
    if (edge) fillEdgePanel(edge);
  };
  byId("matches").hidden = true;
  clearTimeout(pendingClick);
  // An opening panel moves the picture, so the second half of a double click would miss.
  if (id && byId("panel").hidden) pendingClick = setTimeout(show, 350);
  else show();
});
graph.network.on("doubleClick", ({ nodes }) => {
  clearTimeout(pendingClick);
  if (nodes.length) expand(nodes[0]);
});
document.onkeydown = ({ key }) => {
  if (key !== "Escape") return;
  byId("matches").hidden = true;
  select(null);
};
for (const link of document.querySelectorAll(".outer")) link.hidden = Boolean(frameElement) && data.about.live; // The editor has its own.
byId("fit").onclick = () => graph.fit();
onhashchange = () => location.reload(); // A pasted link to another state of the same picture.
start();
