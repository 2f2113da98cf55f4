// The search box. A file searches what it holds, and a served page the whole store.

const MATCHES = 12;

function matchesHere(wanted) {
  const held = new Map([...undrawn.nodes, ...graph.nodes]);
  return [...held.values()]
    .flatMap((node) => [
      { id: node.id, kind: node.kind, name: node.name, more: node.heading ?? "" },
      ...(node.members ?? []).map(({ name }) => ({ id: node.id, name, more: "", note: `among ${node.name}` })),
    ])
    .filter(({ name, more }) => wanted.split(/\s+/).every((word) => `${name} ${more}`.toLowerCase().includes(word)))
    .sort((one, other) => (other.name.toLowerCase() === wanted) - (one.name.toLowerCase() === wanted)
      || Boolean(one.more) - Boolean(other.more));
}

function listMatches(matches, nothing) {
  const rows = matches.slice(0, MATCHES).map(({ id, kind, name, more, note }) => element(
    "button",
    { onclick: () => { byId("matches").hidden = true; reveal(id); } },
    name, " ", element("span", { className: "muted" }, note || more || KINDS[kind].label),
  ));
  if (!rows.length) rows.push(element("p", { className: "muted" }, nothing));
  byId("matches").replaceChildren(...rows.map((row) => element("li", {}, row)));
}

async function search() {
  const typed = () => byId("search").value.trim().toLowerCase();
  const wanted = typed();
  byId("matches").hidden = !wanted;
  if (!wanted) return;
  if (!data.about.live) {
    listMatches(matchesHere(wanted), 'Nothing in this file matches. "kg serve" searches everything.');
    return;
  }
  listMatches([], "Searching…");
  await new Promise((resolve) => { setTimeout(resolve, 150); }); // Until the typing pauses.
  if (typed() !== wanted) return;
  const [matches, nothing] = await ask("search", { text: wanted })
    .then((found) => [found, "Nothing in the store matches."], (error) => [[], error.message]);
  if (typed() === wanted) listMatches(matches, nothing);
}

function buildSearch() {
  let searching;
  byId("search").oninput = () => { searching = search(); };
  byId("search").onkeydown = async ({ key }) => {
    if (key !== "Enter") return;
    await searching;
    if (!byId("matches").hidden) byId("matches").querySelector("button")?.click();
  };
  byId("finder").onkeydown = (event) => {
    const stops = [byId("search"), ...byId("matches").querySelectorAll("button")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    stops[stops.indexOf(event.target) + step]?.focus();
  };
}
