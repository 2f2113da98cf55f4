// The panel with the facts of a node or an edge, and their evidence. All text goes in as text nodes, so none of it can be markup.

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function fillPanel(panel, graph, node, select) {
  const kind = node.kind === "PullRequest" ? node.name : KINDS[graph.kindOf(node)].label;
  const facts = [...node.facts, ...factsAbout(graph, node)];
  showFacts(panel, graph, { kind, heading: node.heading || node.name, url: node.url, facts }, select);
}

// An edge always starts at the pull request that holds its facts.
function fillEdgePanel(panel, graph, edge, select) {
  const [pull, other] = [edge.from, edge.to].map((id) => graph.nodes.get(id));
  const facts = other.members ? other.facts : pull.facts.filter((fact) => fact.about === other.id);
  showFacts(panel, graph, { kind: pull.heading, heading: `${pull.name} and ${other.name}`, url: pull.url, facts }, select);
  for (const evidence of panel.querySelectorAll("details")) evidence.open = true;
}

function showFacts(panel, graph, { kind, heading, url, facts: all }, select) {
  panel.replaceChildren(
    element("button", { className: "close", ariaLabel: "Close", onclick: () => select(null) }, "×"),
    element("div", { className: "muted" }, kind),
    element("h2", {}, heading),
  );
  if (url) panel.append(element("a", { href: url, target: "_blank", rel: "noreferrer" }, "Open on GitHub ↗"));

  const groups = new Map();
  for (const fact of all) {
    groups.set(fact.name, [...(groups.get(fact.name) ?? []), fact]);
  }
  for (const [name, facts] of groups) {
    panel.append(element("h3", {}, name), ...facts.map((fact) => factRow(graph, fact, select)));
  }
  panel.scrollTop = 0;
}

// What pull requests say about this node, seen from its side.
function factsAbout(graph, node) {
  const order = Object.keys(RELATIONS);
  return [...graph.nodes.values()]
    .filter((pull) => pull.kind === "PullRequest")
    .flatMap((pull) => pull.facts
      .filter((fact) => fact.about === node.id)
      .map((fact) => ({ ...fact, name: fact.reverse, value: `${pull.name} ${pull.heading}`, about: pull.id })))
    .sort((one, other) => order.indexOf(one.field) - order.indexOf(other.field));
}

function factRow(graph, fact, select) {
  const value = graph.nodes.has(fact.about)
    ? element("button", { className: "link", onclick: () => select(fact.about) }, fact.value)
    : element("span", { className: "value" }, fact.value);
  const status = fact.status && element("span", { className: "status" }, fact.status);
  if (!fact.evidence.length) return element("div", {}, value, " ", status);
  const quotes = fact.evidence.map(({ quote, where, rule }) =>
    element("blockquote", {}, quote, element("cite", {}, `${where} · ${rule}`)));
  return element("details", { open: fact.status === "inferred" }, element("summary", {}, value, status), ...quotes);
}
