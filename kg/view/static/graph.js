// The canvas: how nodes and edges look, and which of them show.

const KINDS = {
  merged: { label: "Merged", colour: "merged", shape: "box" },
  open: { label: "Open", colour: "open", shape: "box" },
  closed: { label: "Closed", colour: "closed", shape: "box" },
  PullRequest: { label: "State unknown", colour: "unknown", shape: "box" },
  Account: { label: "Person", colour: "person", shape: "dot" },
  Team: { label: "Team", colour: "person", shape: "triangle" },
  Bot: { label: "Bot", colour: "machine", shape: "diamond" },
  Operator: { label: "Operator", colour: "operator", shape: "box", look: "pill" },
  Repository: { label: "Repository", colour: "repository", shape: "box", look: "solid" },
  Issue: { label: "Issue", colour: "issue", shape: "box", look: "pill" },
  Fork: { label: "Fork", colour: "machine", shape: "square" },
  Group: { label: "Several", colour: "machine", shape: "box", look: "pill" },
};
// An `arrow` shows which way a link between two changes runs. One that `isNamed` has its label on the edge.
const RELATIONS = {
  author: { label: "wrote", colour: "person", width: 2 },
  coAuthor: { label: "co-wrote", colour: "person", width: 1 },
  approvedBy: { label: "approved", colour: "approved", width: 1.3 },
  reviewedBy: { label: "reviewed", colour: "reviewed", width: 1.3 },
  mergedBy: { label: "merged", colour: "merged", width: 1 },
  operator: { label: "about", colour: "operator", width: 2 },
  mentionsOperator: { label: "mentions", colour: "operator", width: 0.6 },
  touchesOperator: { label: "touches", colour: "operator", width: 0.6 },
  addsOperator: { label: "adds", colour: "operator", width: 2 },
  removesOperator: { label: "removes", colour: "closed", width: 2 },
  reverts: { label: "reverts", colour: "closed", width: 2.5, arrow: true, isNamed: true },
  causedBy: { label: "caused by", colour: "cause", width: 2.5, arrow: true, isNamed: true },
  closes: { label: "closes", colour: "issue", width: 2, arrow: true, isNamed: true },
  mentions: { label: "refers to", colour: "faint", width: 0.8, arrow: true },
  landedWith: { label: "landed with", colour: "faint", width: 1 },
  repository: { label: "in repository", colour: "faint", width: 1.6 },
  requestedReviewer: { label: "asked", colour: "faint", width: 0.8 },
  commenter: { label: "commented", colour: "faint", width: 0.8 },
  assignee: { label: "assigned", colour: "faint", width: 0.8 },
  referencedFrom: { label: "referenced", colour: "faint", width: 0.8 },
};

const MIN_READABLE_SCALE = 0.72; // Below this scale, labels are too small to read.
const PHONE_SCREEN = matchMedia("(max-width: 560px)");
const palette = new Map();

// A colour of the style sheet as #rrggbb, for the canvas.
// It takes a probe element, since only a property that is in use has its light-dark() resolved.
function paletteColour(name) {
  const key = `${document.documentElement.style.colorScheme} ${name}`;
  if (!palette.has(key)) {
    const probe = document.body.appendChild(element("i", { style: `color: var(--${name})` }));
    const channels = getComputedStyle(probe).color.match(/\d+/g);
    palette.set(key, `#${channels.map((value) => Number(value).toString(16).padStart(2, "0")).join("")}`);
    probe.remove();
  }
  return palette.get(key);
}

// Mix two colours. `share` is how much of `top` goes in.
function blend(top, bottom, share) {
  const channel = (colour, at) => parseInt(colour.slice(at, at + 2), 16);
  const mixed = [1, 3, 5].map((at) => Math.round(share * channel(top, at) + (1 - share) * channel(bottom, at)));
  return `#${mixed.map((value) => value.toString(16).padStart(2, "0")).join("")}`;
}

// The nodes and edges of the picture, and the vis-network that draws them.
// An edge of the overview sums up pull requests, and has their `days`. Any other edge starts at one pull request.
class Graph {
  constructor(container, picture) {
    this.nodes = new Map();
    this.edges = new Map();
    this.data = { nodes: new vis.DataSet(), edges: new vis.DataSet() };
    this.maxWidth = PHONE_SCREEN.matches ? container.clientWidth / 0.85 : Infinity; // The width that nodes keep within.
    this.replace(picture);
    this.network = new vis.Network(container, this.data, {
      physics: false,
      layout: { improvedLayout: false },
      nodes: { chosen: false },
      edges: { smooth: false, chosen: false },
      interaction: { hover: true, tooltipDelay: 250, selectConnectedEdges: false },
    });
    this.network.on("dragEnd", ({ nodes: moved }) => {
      this.network.storePositions();
      for (const id of moved) Object.assign(this.nodes.get(id), this.network.getPosition(id));
    });
  }

  replace({ nodes, edges }) {
    for (const collection of [this.nodes, this.edges, this.data.edges, this.data.nodes]) collection.clear();
    const hasLabels = edges.some((edge) => RELATIONS[edge.relations[0][0]].isNamed);
    this.add(PHONE_SCREEN.matches ? this.inRows(nodes, hasLabels ? 110 : 74) : nodes, edges);
  }

  // Rearrange the nodes in rows, so that what ran from left to right runs down the page.
  // A phone cannot show a wide picture with readable labels.
  inRows(nodes, rowHeight) {
    const rows = [[]];
    const widthOf = (row) => row.reduce((total, node) => total + node.room[0], 0);
    for (const node of nodes.toSorted((one, other) => one.x - other.x)) {
      if (rows.at(-1).length && widthOf([...rows.at(-1), node]) > this.maxWidth) rows.push([]);
      rows.at(-1).push(node);
    }
    return rows.flatMap((row, at) => {
      const gap = (this.maxWidth - widthOf(row)) / (row.length + 1);
      return row.sort((one, other) => one.y - other.y).map((node, place) => (
        { ...node, x: widthOf(row.slice(0, place)) + gap * (place + 1) + (node.room[0] - this.maxWidth) / 2, y: rowHeight * at }));
    });
  }

  // Add nodes and edges. A node without a position gets the free one that is nearest to `origin`.
  add(nodes, edges, origin) {
    for (const node of nodes) {
      if (this.nodes.has(node.id)) continue;
      const { x, y } = "x" in node ? node : this.freePosition(node, this.nodes.get(node.beside) ?? origin);
      this.nodes.set(node.id, { ...node, x, y, edges: [] });
      this.data.nodes.add({ id: node.id, x, y });
    }
    for (const edge of edges.map((each) => ({ ...each, id: `${each.from} > ${each.to}` }))) {
      if (this.edges.has(edge.id)) continue;
      this.edges.set(edge.id, edge);
      for (const end of [edge.from, edge.to]) this.nodes.get(end).edges.push(edge);
      this.data.edges.add({ id: edge.id, from: edge.from, to: edge.to });
    }
    this.paint();
  }

  remove(id) {
    for (const edge of this.nodes.get(id).edges) {
      const other = this.nodes.get(edge.from === id ? edge.to : edge.from);
      other.edges = other.edges.filter((each) => each !== edge);
      this.edges.delete(edge.id);
      this.data.edges.remove(edge.id);
    }
    this.nodes.delete(id);
    this.data.nodes.remove(id);
  }

  freePosition({ room: [width, height] }, origin) {
    const others = [...this.nodes.values()];
    for (let step = 1; ; step++) { // A sunflower's spiral.
      const [radius, angle] = [14 * Math.sqrt(step), 2.4 * step];
      const [x, y] = [origin.x + 1.5 * radius * Math.cos(angle), origin.y + radius * Math.sin(angle)];
      const covers = (other) => 2 * Math.abs(x - other.x) < width + other.room[0]
        && 2 * Math.abs(y - other.y) < height + other.room[1];
      const isWithinWidth = 2 * Math.abs(x) <= Math.max(this.maxWidth - width, 60);
      if (isWithinWidth && !others.some(covers)) return { x, y };
    }
  }

  kindOf(node) {
    return node.state || node.kind;
  }

  isFilteredOut(node) {
    return (node.kind === "PullRequest" && !inPeriod(node.day)) || state.hidden.includes(this.kindOf(node));
  }

  // The relations of an edge that are switched on, the strongest first, with their pull requests in the period.
  shownRelations(edge) {
    if ([edge.from, edge.to].some((id) => this.isFilteredOut(this.nodes.get(id)))) return [];
    const sum = (days) => Object.entries(days).reduce((total, [day, count]) => total + count * inPeriod(day), 0);
    return edge.relations
      .map(([name, inferred]) => ({ name, inferred, count: edge.days ? sum(edge.days[name]) : 1 }))
      .filter(({ name, count }) => count && !state.hidden.includes(name))
      .sort((one, other) => other.count - one.count);
  }

  // Restyle every node and edge for the current selection, legend, period and theme.
  paint() {
    const canvas = paletteColour("canvas");
    const relations = new Map([...this.edges.values()].map((edge) => [edge, this.shownRelations(edge)]));
    const shown = [...this.edges.values()].filter((edge) => relations.get(edge).length);
    const linked = new Set(shown.flatMap((edge) => [edge.from, edge.to]));
    const chosen = this.nodes.get(state.selected);
    const isShown = chosen ? !this.isFilteredOut(chosen) : shown.includes(this.edges.get(state.selected));
    const selected = isShown ? state.selected : null; // A hidden one would fade all the rest.
    const touches = (edge) => [edge.id, edge.from, edge.to].includes(selected);
    const near = new Set([selected, ...shown.filter(touches).flatMap((edge) => [edge.from, edge.to])]);

    this.data.nodes.update([...this.nodes.values()].map((node) => {
      const strength = !selected || near.has(node.id) ? 1 : 0.3;
      const orphan = node.kind !== "PullRequest" && node.edges.length && !linked.has(node.id);
      const hidden = this.isFilteredOut(node) || Boolean(orphan && node.id !== selected);
      return { id: node.id, hidden, ...this.nodeStyle(node, (colour) => blend(colour, canvas, strength)) };
    }));
    this.data.edges.update([...relations].map(([edge, all]) => {
      if (!all.length) return { id: edge.id, hidden: true };
      const { colour, width, arrow, isNamed, label } = RELATIONS[all[0].name];
      const words = ({ name, inferred, count }) =>
        [RELATIONS[name].label, edge.days && count.toLocaleString("en"), inferred && "(inferred)"].filter(Boolean).join(" ");
      const usualWidth = edge.days ? 0.4 + Math.log10(1 + all[0].count) ** 2 / 1.5 : width;
      let opacity = isNamed ? 0.9 : 0.55;
      if (selected) opacity = touches(edge) ? 1 : 0.12;
      return {
        id: edge.id,
        hidden: false,
        width: touches(edge) ? 1.5 * usualWidth : usualWidth,
        dashes: all[0].inferred && [7, 5],
        color: { color: paletteColour(colour), opacity, inherit: false },
        title: all.map(words).join(", "),
        arrows: { to: { enabled: Boolean(arrow), scaleFactor: 0.55 } },
        // A straight one that passes under a third pull request would seem to start there.
        smooth: { enabled: Boolean(isNamed), type: "curvedCW", roundness: 0.3 },
        label: isNamed ? label : " ",
        font: { size: 13, align: "horizontal", color: blend(paletteColour(colour), canvas, opacity), strokeWidth: 4, strokeColor: canvas },
      };
    }));
  }

  nodeStyle(node, fade) {
    const kind = this.kindOf(node);
    const { shape, look } = KINDS[kind];
    const [colour, surface, canvas] = [KINDS[kind].colour, "surface", "canvas"].map(paletteColour);
    const filled = shape !== "box" || look === "solid";
    const minor = ["Fork", "Bot", "Group"].includes(kind);
    const ink = look === "solid" ? canvas : paletteColour(minor ? "muted" : "text");
    let fontSize = minor ? 13 : 14;
    if (look === "solid" || node.id === data.about.focus) fontSize = 16;
    return {
      shape,
      label: node.caption, // vis-network draws labels and tooltips as text, never as markup.
      title: [node.name, node.heading, node.pulls && counted(node.pulls, "pull request")].filter(Boolean).join("\n"),
      size: minor ? 5 : Math.min(15, 6 + 1.6 * Math.sqrt(node.edges.length)),
      margin: look === "pill" ? { top: 5, bottom: 4, left: 10, right: 10 } : 7,
      borderWidth: [state.selected, data.about.focus].includes(node.id) ? 3 : 1.3,
      shapeProperties: { borderRadius: look === "pill" ? 12 : 5 },
      color: { border: fade(colour), background: fade(filled ? colour : blend(colour, surface, look ? 0.18 : 0.07)) },
      font: {
        face: getComputedStyle(document.body).fontFamily,
        size: fontSize,
        color: fade(ink),
        strokeWidth: shape === "box" ? 0 : 4,
        strokeColor: canvas,
      },
    };
  }

  visibleNodes() {
    return this.data.nodes.getIds({ filter: (node) => !node.hidden }).map((id) => this.nodes.get(id));
  }

  boxOf({ x, y, room: [width, height], kind }) {
    const below = KINDS[kind].shape === "box" ? 0 : 12; // A dot's label hangs below it.
    return { left: x - width / 2, right: x + width / 2, top: y - height / 2 + below, bottom: y + height / 2 + below };
  }

  // Zoom so that all visible nodes show.
  // vis-network's own fit leaves a wide margin, which makes the labels smaller than they need be.
  fit() {
    const boxes = this.visibleNodes().map((node) => this.boxOf(node));
    if (!boxes.length) return;
    const [left, top] = ["left", "top"].map((side) => Math.min(...boxes.map((box) => box[side])));
    const [right, bottom] = ["right", "bottom"].map((side) => Math.max(...boxes.map((box) => box[side])));
    const { container } = this.network.body;
    if (PHONE_SCREEN.matches) {
      container.style.minHeight = `${Math.min(0.85 * (bottom - top), 8000)}px`;
      this.network.setSize("100%", `${container.clientHeight}px`);
    }
    const { clientWidth, clientHeight } = container;
    const scale = Math.min(1.25, (clientWidth - 8) / (right - left), clientHeight / (bottom - top));
    this.network.moveTo({ position: { x: (left + right) / 2, y: (top + bottom) / 2 }, scale });
  }
}
