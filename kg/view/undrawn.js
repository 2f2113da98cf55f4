// Pull requests that wait for a double click. A file brings them along, and a served page asks for them.

const STEP = 6;

class Undrawn {
  constructor(scene) {
    this.nodes = new Map();
    this.edges = new Map(); // By pull request.
    this.fetched = new Map(); // For each node, how many of its pull requests the server has sent.
    this.take(scene);
  }

  // Returns how many pull requests the scene has.
  take({ nodes, edges }) {
    const pulls = nodes.filter((node) => node.kind === "PullRequest");
    for (const node of nodes) this.nodes.set(node.id, node);
    for (const { id } of pulls) this.edges.set(id, edges.filter((edge) => edge.from === id));
    return pulls.length;
  }

  // Those not yet drawn that name a node, or that share an operator with a pull request, in the server's order.
  waitingFor(node) {
    const subjects = node.facts.filter((fact) => fact.field === "operator").map((fact) => fact.about);
    const fits = (fact) => fact.status !== "overruled"
      && (fact.about === node.id || (fact.field === "operator" && subjects.includes(fact.about)));
    const inPassing = (pull) => pull.facts.filter(fits).every((fact) => /^(mentions|touches)/.test(fact.field));
    return [...this.edges.keys()]
      .map((id) => this.nodes.get(id))
      .filter((pull) => !graph.nodes.has(pull.id) && pull.facts.some(fits))
      .sort((one, other) => inPassing(one) - inPassing(other)
        || other.day.localeCompare(one.day) || other.id.localeCompare(one.id, "en", { numeric: true }));
  }

  async next(node) {
    // What came for another node may be old, so this one's latest are fetched in any case.
    while (data.about.live && (!this.fetched.has(node.id) || this.waitingFor(node).length < STEP)) {
      const skip = this.fetched.get(node.id) ?? 0;
      const count = this.take(await ask("undrawn", { thing: node.id, skip }));
      this.fetched.set(node.id, skip + count);
      if (!count) break;
    }
    return this.waitingFor(node).slice(0, STEP);
  }

  // With whatever they point at.
  draw(pulls, origin) {
    const isDrawable = ({ to }) => graph.nodes.has(to) || this.nodes.get(to).kind !== "PullRequest";
    const edges = pulls.flatMap((pull) => this.edges.get(pull.id)).filter(isDrawable);
    graph.add([...pulls, ...edges.map((edge) => ({ ...this.nodes.get(edge.to), beside: edge.from }))], edges, origin);
  }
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
  const naming = (pull) => pull.kind === "PullRequest" && pull.facts.some((fact) => fact.about === node.id);
  const drawn = [...graph.nodes.values()].filter(naming).length;
  const share = node.pulls ? ` ${drawn} of ${counted(node.pulls, "pull request")} of ${node.name} in the picture.` : "";
  if (pulls.length) return `Added ${counted(pulls.length, "pull request")}${node.pulls ? "." : " on the same operators."}${share}`;
  if (data.about.live || drawn >= node.pulls) return `There are no more for ${node.name}.`;
  return `This file holds no more for ${node.name}.${share} "kg serve" can show all.`;
}
