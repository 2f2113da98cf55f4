// Expand a node on a double click: add more of its pull requests to the picture, or unfold a crowd.

const PULLS_PER_EXPANSION = 6;

// The pull requests that can still be added. An offline file embeds them, and a served page fetches them.
class UndrawnPulls {
  constructor(scene) {
    this.nodes = new Map();
    this.edges = new Map(); // By pull request.
    this.fetched = new Map(); // For each node and period, the pull requests that the server has sent, in its order.
    this.add(scene);
  }

  add({ nodes, edges }) {
    for (const node of nodes) {
      this.nodes.set(node.id, node);
      if (node.kind === "PullRequest") this.edges.set(node.id, edges.filter((edge) => edge.from === node.id));
    }
  }

  // The embedded pull requests that link to a node or share an operator with it, in the order that the server gives.
  embeddedFor(node) {
    const subjects = node.facts.filter((fact) => fact.field === "operator").map((fact) => fact.about);
    const fits = (fact) => fact.status !== "overruled"
      && (fact.about === node.id || (fact.field === "operator" && subjects.includes(fact.about)));
    const inPassing = (pull) => pull.facts.filter(fits).every((fact) => /^(mentions|touches)/.test(fact.field));
    return [...this.edges.keys()]
      .map((id) => this.nodes.get(id))
      .filter((pull) => !graph.nodes.has(pull.id) && inPeriod(pull.day) && pull.facts.some(fits))
      .sort((one, other) => inPassing(one) - inPassing(other)
        || other.day.localeCompare(one.day) || other.id.localeCompare(one.id, "en", { numeric: true }));
  }

  // The node's pull requests that are not drawn yet. It fetches until there are enough, or no more.
  async fetchedFor(node) {
    const { since, until } = state;
    const key = [node.id, since, until].join(" ");
    if (!this.fetched.has(key)) this.fetched.set(key, []);
    const order = this.fetched.get(key);
    const waiting = () => order.filter((id) => !graph.nodes.has(id));
    while (waiting().length < PULLS_PER_EXPANSION) {
      const scene = await askServer("undrawn", { ...fieldsAbout(node.id), skip: order.length });
      if (!scene.order.length) break;
      this.add(scene);
      order.push(...scene.order);
    }
    return waiting().map((id) => this.nodes.get(id));
  }

  async next(node) {
    return (data.about.live ? await this.fetchedFor(node) : this.embeddedFor(node)).slice(0, PULLS_PER_EXPANSION);
  }

  // Expand a node that the picture for new dates lacks. If it has any pull requests in them, it returns with those.
  async bringBack(id) {
    if (id.includes(" ")) return; // A crowd has gone with its pull request.
    const pulls = await this.next({ id });
    const isLinked = (pull) => pull.id === id || this.edges.get(pull.id).some((edge) => edge.to === id);
    if (pulls.some(isLinked)) this.draw(pulls, { x: 0, y: 0 });
  }

  // Draw a pull request. For any other node, draw a pull request that links to it.
  reveal(id) {
    const pull = this.edges.has(id) ? id : [...this.edges.values()].flat().find((edge) => edge.to === id).from;
    this.draw([this.nodes.get(pull)], { x: 0, y: 0 });
  }

  // Add pull requests to the picture near `origin`, with the nodes that they link to.
  draw(pulls, origin) {
    const isDrawable = ({ to }) => graph.nodes.has(to) || this.nodes.get(to).kind !== "PullRequest";
    const edges = pulls.flatMap((pull) => this.edges.get(pull.id)).filter(isDrawable);
    graph.add([...pulls, ...edges.map((edge) => ({ ...this.nodes.get(edge.to), beside: edge.from }))], edges, origin);
    graph.add([], edgesBetweenPulls());
  }
}

// The links between the pull requests in the picture. The server sends only those between ones that came together.
function edgesBetweenPulls() {
  const isPull = (id) => graph.nodes.get(id)?.kind === "PullRequest";
  return [...graph.nodes.keys()].filter(isPull).flatMap((from) => {
    const links = graph.nodes.get(from).facts.filter((fact) => fact.field in RELATIONS && fact.status !== "overruled" && isPull(fact.about));
    const relationsTo = (to) => links.filter((fact) => fact.about === to).map((fact) => [fact.field, fact.status === "inferred"]);
    return links.map(({ about }) => ({ from, to: about, relations: relationsTo(about) }));
  });
}

// Add to the picture what a node stands for or leads to. Returns a sentence on what happened.
async function unfold(node) {
  if (node.members) {
    const pull = node.edges[0].from;
    graph.remove(node.id);
    graph.add(node.members, node.members.map(({ id, relations }) => ({ from: pull, to: id, relations })), node);
    return `Added the ${node.name}.`;
  }
  const pulls = await undrawn.next(node);
  undrawn.draw(pulls, node);
  const hasPeriod = state.since || state.until;
  const linksToNode = (pull) => pull.kind === "PullRequest" && pull.facts.some((fact) => fact.about === node.id);
  const drawn = [...graph.nodes.values()].filter(linksToNode).length;
  if (!pulls.length) {
    const whose = hasPeriod ? `${node.name} in these dates` : node.name;
    if (data.about.live || drawn >= node.pulls) return `There are no more for ${whose}.`;
    return `This file holds no more for ${whose}. "kg serve" can show all.`;
  }
  const sentences = [`Added ${counted(pulls.length, "pull request")}${node.pulls ? "." : ", linked to it or on the same operators."}`];
  const hiddenCount = pulls.filter((pull) => graph.isFilteredOut(pull)).length;
  if (hiddenCount) sentences.push(`The legend hides ${hiddenCount} of them.`);
  if (node.pulls && !hasPeriod) sentences.push(`${drawn} of ${counted(node.pulls, "pull request")} of ${node.name} in the picture.`);
  return sentences.join(" ");
}
