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
  addsOperator: { label: "adds", colour: "operator", width: 2 },
  removesOperator: { label: "removes", colour: "closed", width: 2 },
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

// An edge of the overview sums up pull requests, and has their `days`. Any other starts at one pull request.
class Graph {
  constructor(container, nodes, edges) {
    this.nodes = new Map();
    this.edges = new Map();
    this.hidden = new Set(); // Kinds and relations that the legend has switched off.
    this.period = null; // The first and the last day that the slider lets through, once it has been moved.
    this.selected = null;
    this.data = { nodes: new vis.DataSet(), edges: new vis.DataSet() };
    this.add(nodes, edges);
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

  // A node without a place gets the free one that is nearest to `origin`.
  add(nodes, edges, origin) {
    for (const node of nodes) {
      if (this.nodes.has(node.id)) continue;
      const { x, y } = "x" in node ? node : this.freePlace(node, this.nodes.get(node.beside) ?? origin);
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

  freePlace({ room: [width, height] }, origin) {
    const others = [...this.nodes.values()];
    for (let step = 1; ; step++) { // A sunflower's spiral.
      const [radius, angle] = [14 * Math.sqrt(step), 2.4 * step];
      const [x, y] = [origin.x + 1.5 * radius * Math.cos(angle), origin.y + radius * Math.sin(angle)];
      const covers = (other) => 2 * Math.abs(x - other.x) < width + other.room[0]
        && 2 * Math.abs(y - other.y) < height + other.room[1];
      if (!others.some(covers)) return { x, y };
    }
  }

  kindOf(node) {
    return node.state || node.kind;
  }

  // A pull request with no date is in no period.
  inPeriod(day) {
    return !this.period || (day >= this.period[0] && day <= this.period[1]);
  }

  isOff(node) {
    return (node.kind === "PullRequest" && !this.inPeriod(node.day)) || this.hidden.has(this.kindOf(node));
  }

  // The relations of an edge that are switched on, the strongest first, with their pull requests in the period.
  shownRelations(edge) {
    if ([edge.from, edge.to].some((id) => this.isOff(this.nodes.get(id)))) return [];
    const sum = (days) => Object.entries(days).reduce((total, [day, count]) => total + count * this.inPeriod(day), 0);
    return edge.relations
      .map(([name, inferred]) => ({ name, inferred, count: edge.days ? sum(edge.days[name]) : 1 }))
      .filter(({ name, count }) => count && !this.hidden.has(name))
      .sort((one, other) => other.count - one.count);
  }

  paint() {
    const canvas = paletteColour("canvas");
    const relations = new Map([...this.edges.values()].map((edge) => [edge, this.shownRelations(edge)]));
    const shown = [...this.edges.values()].filter((edge) => relations.get(edge).length);
    const linked = new Set(shown.flatMap((edge) => [edge.from, edge.to]));
    const touches = (edge) => edge.from === this.selected || edge.to === this.selected;
    const near = new Set([this.selected, ...shown.filter(touches).flatMap((edge) => [edge.from, edge.to])]);

    this.data.nodes.update([...this.nodes.values()].map((node) => {
      const strength = !this.selected || near.has(node.id) ? 1 : 0.3;
      const orphan = node.kind !== "PullRequest" && node.edges.length && !linked.has(node.id);
      const hidden = this.isOff(node) || Boolean(orphan && node.id !== this.selected);
      return { id: node.id, hidden, ...this.nodeStyle(node, (colour) => blend(colour, canvas, strength)) };
    }));
    this.data.edges.update([...relations].map(([edge, all]) => {
      if (!all.length) return { id: edge.id, hidden: true };
      const { colour, width } = RELATIONS[all[0].name];
      const words = ({ name, inferred, count }) =>
        [RELATIONS[name].label, edge.days && count.toLocaleString("en"), inferred && "(inferred)"].filter(Boolean).join(" ");
      return {
        id: edge.id,
        hidden: false,
        width: (edge.days ? 0.4 + Math.log10(1 + all[0].count) ** 2 / 1.5 : width) * (touches(edge) ? 1.5 : 1),
        dashes: all[0].inferred && [7, 5],
        color: { color: paletteColour(colour), opacity: !this.selected ? 0.55 : touches(edge) ? 1 : 0.12, inherit: false },
        title: all.map(words).join(", "),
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
      title: [node.name, node.heading, node.pulls && counted(node.pulls, "pull request")].filter(Boolean).join("\n"),
      size: minor ? 5 : Math.min(15, 6 + 1.6 * Math.sqrt(node.edges.length)),
      margin: look === "pill" ? { top: 5, bottom: 4, left: 10, right: 10 } : 7,
      borderWidth: [this.selected, data.about.focus].includes(node.id) ? 3 : 1.3,
      shapeProperties: { borderRadius: look === "pill" ? 12 : 5 },
      color: { border: fade(colour), background: fade(filled ? colour : blend(colour, surface, look ? 0.18 : 0.07)) },
      font: {
        face: getComputedStyle(document.body).fontFamily,
        size: look === "solid" || node.id === data.about.focus ? 16 : minor ? 13 : 14,
        color: fade(ink),
        strokeWidth: shape === "box" ? 0 : 4,
        strokeColor: canvas,
      },
    };
  }

  // vis-network's own fit leaves a wide margin, which makes the labels smaller than they need be. Only the notice gets one.
  fit() {
    const visible = this.data.nodes.getIds({ filter: (node) => !node.hidden });
    const boxes = visible.map((id) => this.network.getBoundingBox(id));
    if (!boxes.length) return;
    const [left, top] = ["left", "top"].map((side) => Math.min(...boxes.map((box) => box[side])));
    const [right, bottom] = ["right", "bottom"].map((side) => Math.max(...boxes.map((box) => box[side])));
    const { clientWidth, clientHeight } = this.network.body.container;
    const scale = Math.min(1.25, (clientWidth - 32) / (right - left), (clientHeight - 48) / (bottom - top));
    this.network.moveTo({ position: { x: (left + right) / 2, y: (top + bottom) / 2 }, scale, offset: { x: 0, y: -16 } });
  }
}
