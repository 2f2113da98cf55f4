// The search of an offline file. It filters the entries that kg/view/offline_search.py has prepared and ordered.

const MATCHES_SHOWN = 10;

function searchTheFile(typed) {
  const folded = typed.normalize("NFKC").toLowerCase().replace(/[_-]/g, ""); // As the entries are.
  const bare = folded.replace(/^op:/, "").replace(/https?:\/\/(?:www\.)?([^\s?#]*[^\s?#/])\S*/, "$1");
  const words = bare.match(/[^\s#!@,;'"?]+/g) ?? [];
  const hasWord = (entry, word) => entry.searchText.includes(word)
    || entry.wholeWords.includes(word)
    || entry.prefixes.some((prefix) => `${word}/`.startsWith(prefix));
  const found = data.searchEntries.filter((entry) => words.length && words.every((word) => hasWord(entry, word)));

  // Otherwise Enter would open gather_nd for "gather", if gather_nd has more pull requests.
  const isExact = (entry) => entry.exactNames.some((name) => name === words.join("") || words.includes(name));
  const exactFirst = [...found.filter(isExact), ...found.filter((entry) => !isExact(entry))];

  const matches = exactFirst.slice(0, MATCHES_SHOWN).map(({ row, crowd }) => {
    const isInCrowd = crowd && !graph.nodes.has(row.id);
    return isInCrowd ? { ...row, id: crowd.id, text: `among ${crowd.name}` } : row;
  });
  const ifNone = 'Nothing in this file matches. "kg search" looks at everything.';
  return { matches, total: found.length, ifNone, ifMore: "Add a word." };
}
