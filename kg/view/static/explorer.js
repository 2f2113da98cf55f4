// The page with the picture: what a click or a key does, and the start of the page.

const DEFAULT_NOTICE = byId("notice").textContent;
const graph = new Graph(byId("graph"), basePicture);
const undrawn = new UndrawnPulls(data.undrawn);

function showState() {
  keepingFocus(() => {
    byId("summary").textContent = basePicture.summary;
    byId("panel").hidden = !state.selected;
    if (graph.edges.has(state.selected)) fillEdgePanel(graph.edges.get(state.selected));
    else if (state.selected) fillPanel(graph.nodes.get(state.selected));
    graph.paint();
    buildNodeButtons();
    buildLegend();
    showPeriod();
  }, () => (state.selected ? byId("panel").querySelector("h2") : byId("nodes").querySelector("[tabindex='0']")));
  if (PHONE_SCREEN.matches) graph.fit();
  else graph.network.setSize("100%", "100%");
  graph.network.redraw();
}

// Move the selected node to the middle.
function centre() {
  if (!graph.nodes.has(state.selected)) return;
  if (PHONE_SCREEN.matches) scrollTo({ top: graph.network.canvasToDOM(graph.network.getPosition(state.selected)).y });
  else graph.network.focus(state.selected, { scale: Math.max(0.9, graph.network.getScale()), locked: false });
}

function select(id) {
  return changeState(() => ({ selected: id }), { asNewEntry: false });
}

// The focus goes back from the panel to the node that it was about.
function closePanel() {
  if (graph.nodes.has(state.selected)) lastFocusedNode = state.selected;
  return select(null);
}

function expand(id) {
  const node = graph.nodes.get(id);
  const selected = node.members ? node.edges[0].from : id; // A crowd is gone once it is unfolded.
  return changeState(({ steps }) => ({ steps: [...steps, ["expand", id]], selected })).then(centre);
}

// Whether a step expanded this node or one of its crowds. A crowd's id starts with that of its pull request.
function isExpansionOf(id, [step, expanded]) {
  return step === "expand" && (expanded === id || expanded.startsWith(`${id} `));
}

function collapse(id) {
  return changeState(({ steps }) => ({ steps: steps.filter((step) => !isExpansionOf(id, step)) }));
}

// Select a node of the picture, or one that the file holds undrawn.
function reveal(id) {
  if (graph.nodes.has(id)) return select(id).then(centre);
  return changeState(({ steps }) => ({ steps: [...steps, ["reveal", id]], selected: id })).then(centre);
}

// In a small window the whole picture is too small to have labels, so this shows its middle. Fit still shows all of it.
function fitReadably() {
  graph.fit();
  if (graph.network.getScale() < MIN_READABLE_SCALE) graph.network.moveTo({ scale: MIN_READABLE_SCALE });
}

let pendingClick;
graph.network.on("click", ({ nodes, edges }) => {
  const id = nodes[0] ?? edges[0] ?? null;
  const show = () => select(id);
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
  if (key === "Escape") closePanel();
};
// A finger never leaves a node as a mouse does, so a tooltip would stay. After a click, the panel says more anyway.
byId("graph").addEventListener("pointerdown", () => byId("graph").classList.add("pressed"), true);
byId("graph").addEventListener("pointermove", ({ pointerType, buttons }) => {
  if (pointerType === "mouse" && !buttons) byId("graph").classList.remove("pressed");
}, true);
document.querySelector("header").hidden = Boolean(frameElement) && data.about.live; // The editor has its own.
byId("fit").onclick = () => graph.fit();
graph.network.setOptions({ interaction: { dragView: !PHONE_SCREEN.matches, zoomView: !PHONE_SCREEN.matches } }); // A phone scrolls.
PHONE_SCREEN.onchange = () => location.reload();
addEventListener("theme", () => graph.paint());
onpopstate = () => changeState(stateInAddress, { asNewEntry: false });
setUpPeriodFields();
setUpNodeKeys();
if (data.about.live) setUpSearchBox(searchTheStore, openThingPage);
else setUpSearchBox(searchTheFile, reveal);

changeState(stateInAddress, { asNewEntry: false }).then(fitReadably);
