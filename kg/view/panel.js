// The panel with the facts of a node or an edge, and their evidence.

function fillPanel(node) {
  const kind = [node.kind === "PullRequest" ? node.name : KINDS[node.kind].label];
  if (node.pulls) kind.push(counted(node.pulls, "pull request"));
  const actions = [
    element("button", { className: "link", onclick: () => expand(node.id) }, node.members ? "Expand" : "Show more"),
    data.about.live && !node.members && element("a", { href: viewOf(node.id), target: "_top" }, "Its own picture"),
  ];
  const facts = [...node.facts, ...factsAbout(node)];
  showFacts({ kind: kind.join(" · "), heading: node.heading || node.name, url: node.url, facts, actions });
}

function fillEdgePanel(edge) {
  const [one, other] = [edge.from, edge.to].map((id) => graph.nodes.get(id));
  const facts = edge.facts ?? (other.members ? other.facts : one.facts.filter((fact) => fact.about === other.id));
  showFacts({ kind: one.heading, heading: `${one.name} and ${other.name}`, url: one.url, facts });
  for (const evidence of byId("panel").querySelectorAll("details")) evidence.open = true;
}

function showFacts({ kind, heading, url, facts, actions = [] }) {
  const panel = byId("panel");
  const outside = url && element("a", { href: url, target: "_blank", rel: "noreferrer" }, "Open on GitHub ↗");
  panel.replaceChildren(
    element("button", { className: "close", ariaLabel: "Close", onclick: () => select(null) }, "×"),
    element("div", { className: "muted" }, kind),
    element("h2", {}, heading),
    element("div", { className: "actions" }, ...actions, outside),
  );
  for (const name of new Set(facts.map((fact) => fact.name))) {
    const same = facts.filter((fact) => fact.name === name);
    const areWords = same.every((fact) => !fact.about && !fact.evidence.length && fact.value.length < 20);
    panel.append(element("h3", {}, name), ...(areWords ? [same.map((fact) => fact.value).join(", ")] : same.map(factRow)));
  }
  panel.scrollTop = 0;
}

// What the overview's edges and the pull requests in the picture say about a node, seen from its side.
function factsAbout(node) {
  const sums = node.edges.filter((edge) => edge.days).flatMap((edge) => {
    const other = graph.nodes.get(edge.from === node.id ? edge.to : edge.from);
    return edge.relations.map(([role, inferred]) => {
      const count = Object.values(edge.days[role]).reduce((total, each) => total + each);
      const name = `${RELATIONS[role].label}, in all`;
      return { name, count, value: `${other.name}: ${count.toLocaleString("en")}`, about: other.id, status: inferred && "inferred" };
    });
  });
  const order = Object.keys(RELATIONS);
  const said = [...graph.nodes.values()]
    .filter((pull) => pull.kind === "PullRequest")
    .flatMap((pull) => pull.facts
      .filter((fact) => fact.about === node.id)
      .map((fact) => ({ ...fact, name: fact.reverse, value: `${pull.name} ${pull.heading}`, about: pull.id })))
    .sort((one, other) => order.indexOf(one.field) - order.indexOf(other.field));
  return [...sums.sort((one, other) => other.count - one.count), ...said];
}

function factRow(fact) {
  const value = graph.nodes.has(fact.about)
    ? element("button", { className: "link", onclick: () => select(fact.about) }, fact.value)
    : data.about.live && fact.about && fact.reverse !== "" && fact.field !== "reverts"
      ? element("a", { href: viewOf(fact.about), target: "_top" }, fact.value)
      : element("span", { className: "value" }, fact.value);
  const status = fact.status && element("span", { className: "status" }, fact.status);
  if (!fact.evidence?.length) return element("div", {}, value, " ", status);
  const quotes = fact.evidence.map(({ quote, where, rule }) =>
    element("blockquote", {}, quote, element("cite", {}, `${where} · ${rule}`)));
  return element("details", { open: fact.status === "inferred" }, element("summary", {}, value, status), ...quotes);
}
