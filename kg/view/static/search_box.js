// The search box at the top of every page, and its list of matches.

const latestSearch = new LatestRequest();

async function searchTheStore(text) {
  const controller = latestSearch.start();
  await typingPause();
  const found = await askServer("search", { text }, { controller, quiet: true });
  const listPage = searchPageUrl(text);
  const ifMore = element("a", { href: listPage, target: "_top" }, "List them");
  return { ...found, ifNone: "Nothing in the store matches.", ifMore, listPage };
}

function openThingPage(id) {
  top.location.href = thingPageUrl(id);
}

// `find(text)` gives the best `matches` with their `total`, the id of a `clearMatch`, and other `spellings`.
// `choose(id)` is called with the match that the user picks.
function setUpSearchBox(find, choose) {
  const [box, list] = [byId("search"), byId("matches")];
  const note = (...parts) => element("li", {}, element("p", { className: "muted" }, ...parts));

  function open(id) {
    list.hidden = true;
    box.focus();
    choose(id);
  }

  function row({ id, match, kind, changes, day, text, detail }) {
    const figure = changes === null ? day : counted(changes, "change");
    return element("li", {}, element(
      "button",
      { onclick: () => open(id) },
      element("span", { className: "name" }, match), " ", text, " ",
      element("span", { className: "name muted" }, [kind, figure, detail].filter(Boolean).join(" · ")),
    ));
  }

  function spellingRow(words) {
    const searchAgain = () => {
      box.value = words;
      box.focus();
      searching = search();
    };
    return element("li", {}, element("button", { onclick: searchAgain }, "Did you mean ", element("strong", {}, words), "?"));
  }

  // Fill the list. Returns what was found, unless the search failed or the text has changed since.
  async function search() {
    const text = box.value.trim();
    list.hidden = !text;
    if (!text) return null;
    list.replaceChildren(note("Searching…"));
    try {
      const found = await find(text);
      if (box.value.trim() !== text) return null;
      const { matches, total, spellings, ifNone, ifMore } = found;
      list.replaceChildren(...spellings.map(spellingRow), ...matches.map(row));
      if (!total) list.prepend(note(ifNone));
      if (total > matches.length) list.append(note(`${(total - matches.length).toLocaleString("en")} more match. `, ifMore));
      return found;
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      if (box.value.trim() === text) list.replaceChildren(note(error.message));
      return null;
    }
  }

  let searching;
  box.oninput = () => { searching = search(); };
  // Without one clear answer, Enter shows all the matches: on their own page, or in a file by going into the list.
  box.onkeydown = async (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault(); // Or this same key would press the button that gets the focus.
    const found = await (list.hidden ? search() : searching);
    if (found?.clearMatch) open(found.clearMatch);
    else if (found?.total && found.listPage) top.location.href = found.listPage;
    else if (found) list.querySelector("button")?.focus();
  };
  byId("search-box").onkeydown = (event) => {
    if (event.key === "Escape" && !list.hidden) {
      event.stopPropagation(); // A second Escape closes the picture's panel.
      list.hidden = true;
      box.focus();
    }
    const stops = [box, ...list.querySelectorAll("button, a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    stops[stops.indexOf(event.target) + step]?.focus();
  };
  addEventListener("pointerdown", ({ target }) => { list.hidden ||= !byId("search-box").contains(target); });
}
