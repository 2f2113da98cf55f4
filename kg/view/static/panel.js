// The panel with the answers about a node, and the facts of a node or an edge with their evidence.

const KEY_FACTS = ["author", "approved by", "first release", "state", "reverted by", "fixed by", "reverts", "caused by", "closes"];
const fetchedAnswers = new Map(); // By node and period.
const latestPanelRequest = new LatestRequest();

function fillPanel(node) {
  const isNumbered = ["PullRequest", "Issue"].includes(node.kind);
  const kind = [node.kind !== "PullRequest" && KINDS[node.kind].label, isNumbered && node.heading && node.name].filter(Boolean);
  if (node.pulls) kind.push(counted(node.pulls, "pull request"));
  const isExpanded = state.steps.some((step) => isExpansionOf(node.id, step));
  const actions = [
    data.about.live && !node.members && element("a", { href: thingPageUrl(node.id), target: "_top" }, "Its page"),
    element("button", { id: "expand", className: "link", onclick: () => expand(node.id) }, node.members ? "Expand" : "Show more"),
    isExpanded && element("button", { id: "collapse", className: "link", onclick: () => collapse(node.id) }, "Collapse"),
  ];
  const keyFacts = KEY_FACTS.flatMap((name) => node.facts.filter((fact) => fact.name === name));
  const others = factsWithFileLinks(node).filter((fact) => !keyFacts.includes(fact));
  if (node.kind !== "PullRequest") others.push(...factsAbout(node)); // A pull request's own facts have both directions.
  const answers = element("div");
  const heading = isNumbered ? node.heading || node.name : node.caption;
  showPanel({ kind: kind.join(" · "), heading, url: node.url, actions }, ...factRows(keyFacts), answers, ...factRows(others));
  const hasAnswers = node.kind === "PullRequest" ? node.state === "open" : !["Group", "Fork", "Issue"].includes(node.kind);
  if (hasAnswers) fillAnswers(answers, node.id);
}

// A served panel links each file to its page, and the "and 3 more" after them to the page that lists them all.
function factsWithFileLinks(node) {
  if (!data.about.live) return node.facts;
  const repo = node.facts.find((fact) => fact.field === "repository")?.about ?? "";
  return node.facts.map((fact) => {
    if (fact.name !== "file") return fact;
    const page = fact.field ? `about?${new URLSearchParams({ thing: `./${fact.value}`, repo })}` : thingPageUrl(node.id);
    return { ...fact, page };
  });
}

async function fillAnswers(place, id) {
  const { since, until } = state;
  const key = [id, since, until].join(" ");
  if (data.about.live && !fetchedAnswers.has(key)) {
    const controller = latestPanelRequest.start();
    try {
      fetchedAnswers.set(key, await askServer("panel", fieldsAbout(id), { controller }));
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      place.replaceChildren(element("p", { className: "muted" }, error.message));
      return;
    }
  }
  place.innerHTML = fetchedAnswers.get(key) ?? data.panelAnswers[id] ?? "";
  if (!data.about.live && !data.panelAnswers[id]) {
    place.append(element("p", { className: "muted" }, 'This file has no answers about it. "kg serve" has.'));
  } else if (!data.about.live && (since !== data.about.since || until !== data.about.until)) {
    place.prepend(element("p", { className: "muted" }, "In a file, these answers do not follow the dates."));
  }
}

function fillEdgePanel(edge) {
  const [one, other] = [edge.from, edge.to].map((id) => graph.nodes.get(id));
  const facts = edge.facts ?? (other.members ? other.facts : one.facts.filter((fact) => fact.about === other.id));
  const actions = [one, other].map((end) => element("button", { className: "link", onclick: () => reveal(end.id) }, end.name));
  showPanel({ kind: one.heading, heading: `${one.name} and ${other.name}`, url: one.url, actions }, ...factRows(facts));
  for (const evidence of byId("panel").querySelectorAll("details")) evidence.open = true;
}

function showPanel({ kind, heading, url, actions = [] }, ...parts) {
  const outside = url && element("a", { href: url, target: "_blank", rel: "noreferrer" }, "Open the original ↗");
  byId("panel").replaceChildren(
    element("button", { className: "close", ariaLabel: "Close", onclick: closePanel }, "×"),
    element("div", { className: "muted" }, kind),
    element("h2", { tabIndex: -1 }, heading),
    element("div", { className: "actions" }, ...actions, outside),
    ...parts,
  );
  byId("panel").scrollTop = 0;
}

// A heading for each name of a fact, with a row for each value. Short values without evidence share one line.
function factRows(facts) {
  return [...new Set(facts.map((fact) => fact.name))].flatMap((name) => {
    const same = facts.filter((fact) => fact.name === name);
    const areWords = same.every((fact) => !fact.about && !fact.page && !fact.evidence.length && fact.value.length < 20);
    return [element("h3", {}, name), ...(areWords ? [same.map((fact) => fact.value).join(", ")] : same.map(factRow))];
  });
}

// What the overview's edges and the pull requests in the picture say about a node, seen from its side.
function factsAbout(node) {
  const sums = node.edges.filter((edge) => edge.days).flatMap((edge) => {
    const other = graph.nodes.get(edge.from === node.id ? edge.to : edge.from);
    return edge.relations.map(([role, inferred]) => {
      const count = Object.values(edge.days[role]).reduce((total, each) => total + each);
      const name = `${RELATIONS[role].label}, in all`;
      return { name, count, value: `${other.name}: ${count.toLocaleString("en")}`, about: other.id, edge: edge.id, status: inferred && "inferred" };
    });
  });
  const order = Object.keys(RELATIONS);
  const said = [...graph.nodes.values()]
    .filter((pull) => pull.kind === "PullRequest" && inPeriod(pull.day))
    .sort((one, other) => other.day.localeCompare(one.day))
    .flatMap((pull) => pull.facts
      .filter((fact) => fact.about === node.id)
      .map((fact) => ({ ...fact, name: fact.reverse, value: `${pull.name} ${pull.heading}`, about: pull.id, day: pull.day })))
    .sort((one, other) => order.indexOf(one.field) - order.indexOf(other.field));
  return [...sums.sort((one, other) => other.count - one.count), ...said];
}

// A button that goes to the value's node, or else a link to its page, or else plain text.
function factValue(fact) {
  if (fact.page) return element("a", { href: fact.page, target: "_top" }, fact.value);
  if (graph.nodes.has(fact.about)) {
    return element("button", { className: "link", onclick: () => reveal(fact.about) }, fact.value);
  }
  const hasPage = data.about.live && fact.about && (fact.reverse !== "" || !fact.field);
  if (hasPage) return element("a", { href: thingPageUrl(fact.about), target: "_top" }, fact.value);
  return element("span", { className: "value" }, fact.value);
}

function factRow(fact) {
  const value = factValue(fact);
  const status = fact.status && element("span", { className: "status" }, fact.status);
  const day = fact.day && element("span", { className: "name muted" }, fact.day);
  const why = fact.edge && element("button", { className: "why", ariaLabel: `Why ${fact.value}`, onclick: () => select(fact.edge) }, "why");
  if (!fact.evidence?.length) return element("div", {}, why, day, " ", value, " ", status);
  const quotes = fact.evidence.map(({ quote, where, rule }) =>
    element("blockquote", {}, quote, element("cite", {}, `${where} · ${rule}`)));
  return element("details", { className: "fact" }, element("summary", {}, day, value, status), ...quotes);
}
