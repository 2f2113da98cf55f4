// The search of an offline file. It filters the entries that kg/view/offline_search.py has prepared and ordered.

const MATCHES_SHOWN = 10;
const SPELLINGS_SHOWN = 3;

function searchTheFile(typed) {
  const folded = typed.normalize("NFKC").toLowerCase().replace(/[_-]/g, ""); // As the entries are.
  const bare = folded.replace(/^op:/, "").replace(/https?:\/\/(?:www\.)?([^\s?#]*[^\s?#/])\S*/, "$1");
  const words = bare.match(/[^\s#!@,;'"?]+/g) ?? [];
  const hasWord = (entry, word) => entry.searchText.includes(word)
    || entry.wholeWords.includes(word)
    || entry.prefixes.some((prefix) => `${word}/`.startsWith(prefix));
  const found = data.searchEntries.filter((entry) => words.length && words.every((word) => hasWord(entry, word)));

  // Otherwise gather_nd would come first for "gather", if it has more pull requests.
  const isExact = (entry) => entry.exactNames.some((name) => name === words.join("") || words.includes(name));
  const exact = found.filter(isExact);
  const exactFirst = [...exact, ...found.filter((entry) => !isExact(entry))];

  const matches = exactFirst.slice(0, MATCHES_SHOWN).map(({ row, crowd }) => {
    const isInCrowd = crowd && !graph.nodes.has(row.id);
    return isInCrowd ? { ...row, id: crowd.id, text: `among ${crowd.name}` } : row;
  });
  const ifNone = 'Nothing in this file matches. "kg search" looks at everything.';
  const clearMatch = exact.length === 1 || found.length === 1 ? matches[0].id : null;
  const spellings = found.length ? [] : similarNames(words.join(""));
  return { matches, total: found.length, clearMatch, spellings, ifNone, ifMore: "Add a word." };
}

// The names in the file that are a slip or two of the finger away from a folded word, the nearest first.
function similarNames(word) {
  const allowed = Math.min(2, Math.floor(word.length / 4));
  const named = data.searchEntries.filter((entry) => entry.row.changes !== null).map((entry) => ({
    name: entry.row.match,
    slips: Math.min(...entry.exactNames.map((name) => editDistance(word, name))),
  }));
  const near = named.filter(({ slips }) => slips <= allowed).sort((one, other) => one.slips - other.slips);
  return [...new Set(near.map(({ name }) => name))].slice(0, SPELLINGS_SHOWN);
}

// How many letters must be added, dropped, replaced or swapped with the next to make one text of the other.
function editDistance(one, other) {
  const costs = [];
  for (let row = 0; row <= one.length; row++) {
    costs.push([row]);
    for (let column = 1; column <= other.length; column++) {
      const ways = [costs[row][column - 1] + 1];
      if (row) ways.push(costs[row - 1][column] + 1, costs[row - 1][column - 1] + (one[row - 1] === other[column - 1] ? 0 : 1));
      const isSwap = row > 1 && column > 1 && one[row - 1] === other[column - 2] && one[row - 2] === other[column - 1];
      if (isSwap) ways.push(costs[row - 2][column - 2] + 1);
      costs[row].push(Math.min(...ways));
    }
  }
  return costs.at(-1).at(-1);
}
