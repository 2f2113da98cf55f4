// The list of saved queries. Whatever the user has written is added to it before another text takes its place.

const OWN_TEXTS = 20;

function savedText(name) {
  return data.queries.find((query) => query.name === name)?.text;
}

function ownTexts() {
  return JSON.parse(kept["kg-texts"] ?? "[]");
}

function keepOwnText(text) {
  const isOwn = text.trim() && text !== FIRST && !data.queries.some((query) => query.text === text);
  if (isOwn) kept["kg-texts"] = JSON.stringify([...new Set([text, ...ownTexts()])].slice(0, OWN_TEXTS));
}

function listTexts(current) {
  const option = (value, label, text) => Object.assign(element("option", { value, selected: text === current }, label), { query: text });
  const own = ownTexts().map((text, at) => option(`own ${at}`, text.replace(/\s+/g, " ").slice(0, 90), text));
  const saved = data.queries.map(({ name, meaning, text }) => option(name, `${name}: ${meaning}`, text));
  byId("saved").replaceChildren(
    option("", "Saved queries, and your own"),
    ...(own.length ? [element("optgroup", { label: "Your own" }, ...own)] : []),
    element("optgroup", { label: "Saved" }, ...saved),
  );
}
