// Search what a file holds, by the rules of kg/query/search.py.

const MATCHES = 10;

function folded(text) {
  return text.normalize("NFKC").toLowerCase().replace(/[_-]/g, "");
}

function wordsOf(text) {
  return folded(text.replace(/^op:/, "")).split(/[\s#!@]+/).map((word) => word.replace(/^[?,.:;'"]+|[?,.:;'"]+$/g, "")).filter(Boolean);
}

// 0 for an exact match, 1 for a name that has the words, 2 for a title that has them, and null for none.
function fitOf(node, text) {
  const words = wordsOf(text);
  const address = text.toLowerCase().replace(/^(https?:\/\/)?(www\.)?/, "https://").replace(/[?#].*|\/$/, "");
  if (node.url && (address === node.url || (node.kind === "PullRequest" && address.startsWith(`${node.url}/`)))) return 0;
  if (!words.length || (/^@\S+$/.test(text) && !["Account", "Bot", "Team"].includes(node.kind))) return null;
  const names = folded(node.names.join("\n"));
  if (node.kind !== "PullRequest") {
    const isExactly = (own) => own.join("") === words.join("") || own.sort().join() === words.toSorted().join();
    if (node.names.some((name) => isExactly(wordsOf(name.split("/").at(-1))))) return 0;
    return words.every((word) => names.includes(word)) ? 1 : null;
  }
  const [repository, number] = folded(node.name).split(/[#!@]/);
  const authors = node.facts.filter((fact) => fact.field === "author").map((fact) => folded(fact.value));
  const around = words.length > 1 ? [repository, ...repository.split("/"), ...authors] : [];
  const namesIt = (word) => word === number
    || (word.length >= 7 && node.hashes.some((hash) => hash.startsWith(word) || word.startsWith(hash)));
  if (!words.every((word) => namesIt(word) || names.includes(word) || around.includes(word))) return null;
  return words.some(namesIt) ? 0 : 2;
}

function searchTheFile(text) {
  const held = [...new Map([...undrawn.nodes, ...graph.nodes]).values()];
  const members = held.flatMap((group) => (group.members ?? []).map((member) => ({ ...member, id: group.id, among: group.name })));
  const found = [...held.filter((node) => !node.members), ...members]
    .map((node) => ({ node, fit: fitOf(node, text) }))
    .filter(({ fit }) => fit !== null)
    .sort((one, other) => one.fit - other.fit
      || (other.node.pulls ?? 0) - (one.node.pulls ?? 0)
      || (other.node.day ?? "").localeCompare(one.node.day ?? ""));
  const matches = found.slice(0, MATCHES).map(({ node }) => ({
    id: node.id,
    match: node.kind === "PullRequest" ? node.name : node.caption,
    kind: node.kind === "PullRequest" ? "pull request" : KINDS[node.kind].label.toLowerCase(),
    changes: node.pulls ?? null,
    day: node.day,
    text: node.among ? `among ${node.among}` : node.heading,
  }));
  return { matches, total: found.length, nothing: 'Nothing in this file matches. "kg search" looks at everything.', all: "Add a word." };
}
