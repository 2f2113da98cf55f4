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
  Fork: { label: "Fork", colour: "machine", shape: "square" },
  Group: { label: "Several", colour: "machine", shape: "box", look: "pill" },
};
const RELATIONS = {
  author: { label: "wrote", colour: "person", width: 2 },
  coAuthor: { label: "co-wrote", colour: "person", width: 1 },
  approvedBy: { label: "approved", colour: "approved", width: 1.3 },
  reviewedBy: { label: "reviewed", colour: "reviewed", width: 1.3 },
  mergedBy: { label: "merged", colour: "merged", width: 1 },
  operator: { label: "about", colour: "operator", width: 2 },
  mentionsOperator: { label: "mentions", colour: "operator", width: 0.6 },
  touchesOperator: { label: "touches", colour: "operator", width: 0.6 },
  reverts: { label: "reverts", colour: "closed", width: 2 },
  repository: { label: "in repository", colour: "faint", width: 1.6 },
  requestedReviewer: { label: "asked", colour: "faint", width: 0.8 },
  commenter: { label: "commented", colour: "faint", width: 0.8 },
  assignee: { label: "assigned", colour: "faint", width: 0.8 },
  referencedFrom: { label: "referenced", colour: "faint", width: 0.8 },
};

function paletteColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

function blend(top, bottom, share) {
  const channel = (colour, at) => parseInt(colour.slice(at, at + 2), 16);
  const mixed = [1, 3, 5].map((at) => Math.round(share * channel(top, at) + (1 - share) * channel(bottom, at)));
  return `#${mixed.map((value) => value.toString(16).padStart(2, "0")).join("")}`;
}

class Graph {
  constructor(container, nodes, edges) {
    this.nodes = new Map(nodes.map((node) => [node.id, node]));
    this.edges = edges.map((edge, id) => ({ ...edge, id }));
    this.hidden = new Set(); // Kinds and relations that the legend has switched off.
    this.period = null; // The first and the last day that the slider lets through, once it has been moved.
    this.selected = null;
    this.data = {
      nodes: new vis.DataSet(nodes.map(({ id, x, y }) => ({ id, x, y }))),
      edges: new vis.DataSet(this.edges.map(({ id, from, to }) => ({ id, from, to }))),
    };
    this.paint();
    this.network = new vis.Network(container, this.data, {
      physics: false,
      layout: { improvedLayout: false },
      nodes: { chosen: false },
      edges: { smooth: false, chosen: false },
      interaction: { hover: true, tooltipDelay: 250, selectConnectedEdges: false },
    });
    this.network.on("dragEnd", () => this.network.storePositions());
  }

  edgesOf(id) {
    return this.edges.filter((edge) => edge.from === id || edge.to === id);
  }

  kindOf(node) {
    if (node.kind !== "Repository") return node.state || node.kind;
    const isBase = this.edgesOf(node.id).some((edge) => edge.relations[0][0] === "repository");
    return isBase ? "Repository" : "Fork";
  }

  // A pull request with no date is in no period.
  isOff(node) {
    const outside = this.period && node.kind === "PullRequest" && (node.day < this.period[0] || node.day > this.period[1]);
    return Boolean(outside) || this.hidden.has(this.kindOf(node));
  }

  // The strongest relation of an edge that is switched on, as [name, inferred].
  shownRelation(edge) {
    const off = [edge.from, edge.to].some((id) => this.isOff(this.nodes.get(id)));
    return off ? undefined : edge.relations.find(([name]) => !this.hidden.has(name));
  }

  paint() {
    const canvas = paletteColour("canvas");
    const shown = this.edges.filter((edge) => this.shownRelation(edge));
    const linked = new Set(shown.flatMap((edge) => [edge.from, edge.to]));
    const touches = (edge) => edge.from === this.selected || edge.to === this.selected;
    const near = new Set([this.selected, ...shown.filter(touches).flatMap((edge) => [edge.from, edge.to])]);

    this.data.nodes.update([...this.nodes.values()].map((node) => {
      const strength = !this.selected || near.has(node.id) ? 1 : 0.22;
      const orphan = node.kind !== "PullRequest" && !linked.has(node.id) && node.id !== this.selected;
      const hidden = this.isOff(node) || orphan;
      return { id: node.id, hidden, ...this.nodeStyle(node, (colour) => blend(colour, canvas, strength)) };
    }));
    this.data.edges.update(this.edges.map((edge) => {
      const [name, inferred] = this.shownRelation(edge) ?? edge.relations[0];
      const { colour, width } = RELATIONS[name];
      return {
        id: edge.id,
        hidden: !this.shownRelation(edge),
        width: width * (touches(edge) ? 1.5 : 1),
        dashes: inferred && [7, 5],
        color: { color: paletteColour(colour), opacity: !this.selected ? 0.6 : touches(edge) ? 1 : 0.1, inherit: false },
        title: edge.relations.map(([each, guess]) => RELATIONS[each].label + (guess ? " (inferred)" : "")).join(", "),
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
    return {
      shape,
      label: node.caption, // vis-network draws labels and tooltips as text, never as markup.
      title: [node.name, node.heading].filter(Boolean).join("\n"),
      size: minor ? 5 : Math.min(15, 6 + 1.6 * Math.sqrt(this.edgesOf(node.id).length)),
      margin: look === "pill" ? { top: 5, bottom: 4, left: 10, right: 10 } : 7,
      borderWidth: node.id === this.selected ? 3 : 1.3,
      shapeProperties: { borderRadius: look === "pill" ? 12 : 5 },
      color: { border: fade(colour), background: fade(filled ? colour : blend(colour, surface, look ? 0.18 : 0.07)) },
      font: {
        face: getComputedStyle(document.body).fontFamily,
        size: look === "solid" ? 16 : minor ? 13 : 14,
        color: fade(ink),
        strokeWidth: shape === "box" ? 0 : 4,
        strokeColor: canvas,
      },
    };
  }

  // vis-network's own fit leaves a wide margin, which makes the labels smaller than they need be.
  fit() {
    const visible = this.data.nodes.getIds({ filter: (node) => !node.hidden });
    const boxes = visible.map((id) => this.network.getBoundingBox(id));
    if (!boxes.length) return;
    const [left, top] = ["left", "top"].map((side) => Math.min(...boxes.map((box) => box[side])));
    const [right, bottom] = ["right", "bottom"].map((side) => Math.max(...boxes.map((box) => box[side])));
    const { clientWidth, clientHeight } = this.network.body.container;
    const scale = Math.min(1.25, (clientWidth - 32) / (right - left), (clientHeight - 24) / (bottom - top));
    this.network.moveTo({ position: { x: (left + right) / 2, y: (top + bottom) / 2 }, scale });
  }
}
