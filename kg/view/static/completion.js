// Complete the word at the caret: terms, operators, prefixes, keywords, and the query's own variables.

const KEYWORDS = `SELECT DISTINCT CONSTRUCT DESCRIBE WHERE OPTIONAL FILTER MINUS UNION VALUES BIND EXISTS GROUP HAVING ORDER
  LIMIT OFFSET COUNT GROUP_CONCAT COALESCE CONTAINS STRSTARTS REGEX LCASE BOUND YEAR`.split(/\s+/);
const STANDARD_TERMS = ["rdfs:label", "skos:altLabel", "skos:closeMatch", "xsd:date", "xsd:dateTime"];

function completions(typed, query) {
  const own = [...new Set(query.match(/\?\w+/g)), ...STANDARD_TERMS, ...KEYWORDS].map((word) => [word, ""]);
  const all = [...data.words, ...own];
  if (all.some(([word]) => word === typed) && !typed.endsWith(":") && !typed.startsWith("?")) return [];
  const [prefix, name] = typed.toLowerCase().split(":");
  const starts = ([word]) => word.toLowerCase().startsWith(typed.toLowerCase());
  const contains = ([word]) => name && word.startsWith(`${prefix}:`) && word.toLowerCase().includes(name);
  return [...new Set([...all.filter(starts), ...all.filter(contains)])].filter(([word]) => word !== typed).slice(0, 100);
}

function setUpCompletion(area, list) {
  const typed = () => area.value.slice(0, area.selectionStart).match(/[?\w:]*$/)[0];
  const chosen = () => list.querySelector("[aria-selected=true]");

  function insert(word) {
    area.setSelectionRange(area.selectionStart - typed().length, area.selectionStart);
    document.execCommand("insertText", false, word); // Unlike setting the value, this can be undone.
    list.hidden = !word.endsWith(":");
  }

  function offer() {
    const lines = area.value.slice(0, area.selectionStart).split("\n");
    const inText = /^\s*#|^[^"]*"[^"]*$/.test(lines.at(-1));
    const words = typed().length < 2 || inText ? [] : completions(typed(), area.value);
    list.replaceChildren(...words.map(([word, meaning], at) => element(
      "li",
      { role: "option", ariaSelected: String(!at), onmousedown: (event) => { event.preventDefault(); insert(word); } },
      word, " ", element("span", { className: "muted" }, meaning),
    )));
    list.hidden = !words.length;
    list.style.top = `${14 + parseFloat(getComputedStyle(area).lineHeight) * lines.length - area.scrollTop}px`;
  }

  area.addEventListener("input", offer);
  for (const kind of ["blur", "click"]) area.addEventListener(kind, () => { list.hidden = true; });
  area.addEventListener("keydown", (event) => {
    if (list.hidden || event.isComposing) return;
    const neighbour = { ArrowDown: chosen().nextSibling ?? chosen(), ArrowUp: chosen().previousSibling ?? chosen() }[event.key];
    // A variable or a keyword may be whole as it stands, so there Enter starts a new line.
    const accepts = event.key === "Tab" || (event.key === "Enter" && !event.ctrlKey && !event.metaKey && typed().includes(":"));
    if (neighbour) {
      chosen().ariaSelected = "false";
      neighbour.ariaSelected = "true";
      neighbour.scrollIntoView({ block: "nearest" });
    } else if (accepts) insert(chosen().firstChild.textContent);
    else list.hidden = true;
    if (neighbour || accepts) event.preventDefault();
  });
}
