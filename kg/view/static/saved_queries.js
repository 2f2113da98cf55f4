// The editor's list of saved queries. The user's own query is added to it before another one replaces it.

const OWN_QUERIES_KEPT = 20;

function savedQuery(name) {
  return data.queries.find((query) => query.name === name)?.text;
}

function ownQueries() {
  return JSON.parse(storage["kg-texts"] ?? "[]");
}

function keepOwnQuery(text) {
  const isOwn = text.trim() && text !== DEFAULT_QUERY && !data.queries.some((query) => query.text === text);
  if (isOwn) storage["kg-texts"] = JSON.stringify([...new Set([text, ...ownQueries()])].slice(0, OWN_QUERIES_KEPT));
}

function listQueries(current) {
  const option = (value, label, text) => Object.assign(element("option", { value, selected: text === current }, label), { query: text });
  const own = ownQueries().map((text, at) => option(`own ${at}`, text.replace(/\s+/g, " ").slice(0, 90), text));
  const saved = data.queries.map(({ name, meaning, text }) => option(name, `${name}: ${meaning}`, text));
  byId("saved").replaceChildren(
    option("", "Saved queries, and your own"),
    ...(own.length ? [element("optgroup", { label: "Your own" }, ...own)] : []),
    element("optgroup", { label: "Saved" }, ...saved),
  );
}
