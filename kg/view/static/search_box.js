// The search box at the top of every page, and its list of matches.

const latestSearch = new LatestRequest();

async function searchTheStore(text) {
  const controller = latestSearch.start();
  await typingPause();
  const found = await askServer("search", { text }, { controller, quiet: true });
  const ifMore = element("a", { href: `search?${new URLSearchParams({ words: text })}`, target: "_top" }, "List them");
  return { ...found, ifNone: "Nothing in the store matches.", ifMore };
}

function openThingPage(id) {
  top.location.href = thingPageUrl(id);
}

// `find(text)` gives the best matches with their total. `choose(id)` is called with the match that the user picks.
function setUpSearchBox(find, choose) {
  const [box, list] = [byId("search"), byId("matches")];
  const note = (...parts) => element("li", {}, element("p", { className: "muted" }, ...parts));

  function row({ id, match, kind, changes, day, text }) {
    const figure = changes === null ? day : counted(changes, "change");
    return element("li", {}, element(
      "button",
      { onclick: () => { list.hidden = true; box.focus(); choose(id); } },
      element("span", { className: "name" }, match), " ", text, " ",
      element("span", { className: "name muted" }, [kind, figure].filter(Boolean).join(" · ")),
    ));
  }

  async function search() {
    const text = box.value.trim();
    list.hidden = !text;
    if (!text) return;
    list.replaceChildren(note("Searching…"));
    try {
      const { matches, total, ifNone, ifMore } = await find(text);
      if (box.value.trim() !== text) return;
      list.replaceChildren(...matches.map(row));
      if (!total) list.append(note(ifNone));
      if (total > matches.length) list.append(note(`${(total - matches.length).toLocaleString("en")} more match. `, ifMore));
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      if (box.value.trim() === text) list.replaceChildren(note(error.message));
    }
  }

  let searching;
  box.oninput = () => { searching = search(); };
  box.onkeydown = async ({ key, isComposing }) => {
    if (key !== "Enter" || isComposing) return;
    await (list.hidden ? search() : searching);
    list.querySelector("button")?.click();
  };
  byId("search-box").onkeydown = (event) => {
    if (event.key === "Escape") {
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
