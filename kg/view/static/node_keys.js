// The keyboard's way to the nodes. A canvas has no parts to focus, so a clear button lies over each visible node.
// Tab reaches one of them, and the arrow keys lead on from there.

const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
let lastFocusedNode = data.about.focus;

function nodeButton(id) {
  return byId(`node-${id}`);
}

function buildNodeButtons() {
  const nodes = graph.visibleNodes().sort((one, other) => one.y - other.y || one.x - other.x);
  const entry = [state.selected, lastFocusedNode, nodes[0]?.id].find((id) => nodes.some((node) => node.id === id));
  byId("nodes").replaceChildren(...nodes.map((node) => element("button", {
    id: `node-${node.id}`,
    role: "option",
    ariaSelected: String(node.id === state.selected),
    tabIndex: node.id === entry ? 0 : -1,
    ariaLabel: [node.name, node.heading, `(${KINDS[graph.kindOf(node)].label})`].filter(Boolean).join(" "),
    onfocus: () => showFocusOn(node),
    onclick: () => select(node.id).then(() => byId("panel").querySelector("h2").focus({ preventScroll: true })),
    onkeydown: (event) => pressKeyOn(node, nodes, event),
  })));
  placeNodeButtons();
}

// Only the button that Tab reaches has to be in its place, since only that one can have the focus.
function placeNodeButtons() {
  const button = byId("nodes").querySelector("[tabindex='0']");
  const node = graph.nodes.get(button?.id.slice("node-".length));
  if (!node) return;
  const { left, right, top, bottom } = graph.boxOf(node);
  const from = graph.network.canvasToDOM({ x: left, y: top });
  const to = graph.network.canvasToDOM({ x: right, y: bottom });
  button.style.cssText = `left: ${from.x}px; top: ${from.y}px; width: ${to.x - from.x}px; height: ${to.y - from.y}px`;
}

function showFocusOn(node) {
  lastFocusedNode = node.id;
  for (const button of byId("nodes").children) button.tabIndex = button === nodeButton(node.id) ? 0 : -1;
  const { x, y } = graph.network.canvasToDOM(node);
  const { clientWidth, clientHeight } = byId("graph");
  if (x < 0 || x > clientWidth || y < 0 || y > clientHeight) graph.network.moveTo({ position: { x: node.x, y: node.y } });
  placeNodeButtons();
  if (PHONE_SCREEN.matches) nodeButton(node.id).scrollIntoView({ block: "nearest" });
}

// The nearest node in a direction. One that lies off to the side counts as farther away.
function neighbourOf(node, nodes, [towardsX, towardsY]) {
  const ahead = (other) => (other.x - node.x) * towardsX + (other.y - node.y) * towardsY;
  const aside = (other) => Math.abs((other.x - node.x) * towardsY + (other.y - node.y) * towardsX);
  const distance = (other) => ahead(other) + 2 * aside(other);
  return nodes.filter((other) => ahead(other) > 0).sort((one, other) => distance(one) - distance(other))[0];
}

function pressKeyOn(node, nodes, event) {
  const step = { PageDown: 1, PageUp: -1 }[event.key];
  let next;
  if (event.altKey || event.ctrlKey || event.metaKey) return; // The browser's own keys, such as Back and zoom.
  if (event.key in DIRECTIONS) next = neighbourOf(node, nodes, DIRECTIONS[event.key]);
  else if (step) next = nodes.at((nodes.indexOf(node) + step) % nodes.length);
  else if (event.key === "+") expand(node.id);
  else return;
  event.preventDefault();
  if (next) nodeButton(next.id).focus({ preventScroll: true });
}

function setUpNodeKeys() {
  for (const part of byId("graph").querySelectorAll("[tabindex]")) part.tabIndex = -1; // vis-network's own stop does nothing.
  graph.network.on("afterDrawing", placeNodeButtons);
}
