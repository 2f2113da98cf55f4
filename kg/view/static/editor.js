// The SPARQL editor. Its address holds the query, the parameters and the state of the result.

const DEFAULT_QUERY = "SELECT ?pr ?title ?author {\n  ?pr kg:title ?title ;\n      kg:author ?author .\n}\nLIMIT 20\n";
const PARAMETER_PLACEHOLDERS = { who: "a login", repo: "owner/name", other: "owner/name", operator: "gather", pr: "name#123", since: "2024-01-01" };
const values = Object.fromEntries(new URLSearchParams(location.search));
const queryBox = new QueryBox(byId("query"));
const latestRun = new LatestRequest();
const latestSuggestions = new LatestRequest();

function parameterNames() {
  const code = queryBox.text.replace(/"(?:[^"\\\n]|\\.)*"|<[^<>\s]*>|#.*/g, "");
  return [...new Set(code.match(/\$\w+/g))].map((token) => token.slice(1));
}

async function suggest(name, list) {
  try {
    const names = await askServer("suggestions", { name, text: values[name] ?? "" }, { controller: latestSuggestions.start(), quiet: true });
    list.replaceChildren(...names.map((value) => element("option", { value })));
  } catch (error) {
    if (!(error instanceof RequestError)) throw error; // A later keystroke has stopped it, or Run will say what is wrong.
  }
}

function showParameterFields() {
  const takes = queryBox.text.match(/^# Takes: (.*)$/m)?.[1].split(" ") ?? [];
  byId("parameters").replaceChildren(...parameterNames().map((name) => {
    const list = element("datalist", { id: `suggestions-${name}` });
    const input = element("input", {
      className: "field",
      ariaLabel: name,
      value: values[name] ?? "",
      required: takes.includes(name),
      placeholder: takes.includes(`[${name}]`) ? "optional" : PARAMETER_PLACEHOLDERS[name] ?? "",
      onfocus: () => suggest(name, list),
      oninput: () => { values[name] = input.value; suggest(name, list); },
    });
    input.setAttribute("list", list.id);
    return element("label", {}, name, input, list);
  }));
}

// Whether the box still holds the query that was run. The user may have typed on since.
function isStillInBox(fields) {
  return new Map(fields).get("query") === queryBox.text;
}

// The query and its filled-in parameters, as pairs of name and value.
function askedFields() {
  const given = parameterNames().filter((name) => values[name]?.trim()).map((name) => [name, values[name].trim()]);
  return [["query", queryBox.text], ...given];
}

// Write the query and its parameters into the address.
// The hash says what the result is: a table with its order, a graph with its state, or a draft that was not run.
function keepInAddress(fields, hash) {
  history.replaceState(null, "", `?${new URLSearchParams(fields)}${hash && `#${hash}`}`);
}

function tableOf({ columns, rows }, fields, order) {
  const heading = (column, at) => {
    const isSorted = order["sort-by"] === column;
    const isUp = isSorted && !("sort-down" in order);
    const sort = () => showTable(fields, isUp ? { "sort-by": column, "sort-down": "" } : { "sort-by": column });
    const ariaSort = isSorted ? (isUp ? "ascending" : "descending") : null;
    return element("th", { ariaSort }, element("button", { id: `sort-${at}`, title: "Sort", onclick: sort }, column));
  };
  const cell = ({ text, thing }) => element(
    "td",
    { className: !thing && text.length > 40 ? "long" : "" },
    thing ? element("a", { href: thingPageUrl(thing) }, text) : text,
  );
  return element(
    "table",
    {},
    element("thead", {}, element("tr", {}, ...columns.map(heading))),
    element("tbody", {}, ...rows.map((row) => element("tr", {}, ...row.map(cell)))),
  );
}

function showResult(status, ...parts) {
  byId("status").textContent = status;
  keepingFocus(() => byId("result").replaceChildren(...parts));
}

function showError(message) {
  showResult("", element("pre", { role: "alert" }, message));
}

async function showTable(fields, order = {}) {
  if (isStillInBox(fields)) keepInAddress(fields, String(new URLSearchParams(order)));
  const controller = latestRun.start();
  byId("status").textContent = "Running…";
  let result;
  try {
    result = await askServer("table", [...fields, ...Object.entries(order)], { controller });
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    if (latestRun.is(controller)) showError(error.message);
    return;
  }
  if (isStillInBox(fields)) queryBox.mark(result.start, result.stop);
  if (result.error) {
    showError(result.error);
    return;
  }
  let total = `${result.isTruncated ? "at least " : ""}${counted(result.total, "row")}`;
  if (result.total > result.rows.length) total = `The first ${result.rows.length.toLocaleString("en")} of ${total}`;
  showResult(total, ...result.hints.map((hint) => element("p", { role: "note" }, hint)), tableOf(result, fields, order));
}

function showGraph(fields, state = "") {
  latestRun.start();
  const keep = (hash) => keepInAddress(fields, ["graph", hash].filter(Boolean).join("&"));
  const frame = element("iframe", { src: `./?${new URLSearchParams(fields)}${state && `#${state}`}`, title: "The result as a graph" });
  frame.addEventListener("state", ({ detail }) => {
    if (isStillInBox(fields)) keep(detail);
  });
  frame.onload = () => { byId("busy").hidden = true; };
  keep(state);
  byId("busy").hidden = false;
  showResult("", frame);
}

async function download(fields) {
  const order = [...new URLSearchParams(location.hash.slice(1))].filter(([name]) => name.startsWith("sort-"));
  try {
    const file = await fetchFromServer(`internal/download?${new URLSearchParams([...fields, ...order])}`, (answer) => answer.blob());
    element("a", { href: URL.createObjectURL(file), download: "kg.csv" }).click();
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    showError(error.message);
  }
}

function loadQuery(text) {
  keepOwnQuery(queryBox.text);
  queryBox.text = text;
  listQueries(text);
  showParameterFields();
}

setUpCompletion(byId("query"), byId("words"));
byId("saved").onchange = ({ target }) => {
  if (!target.value) return;
  loadQuery(target.selectedOptions[0].query);
  keepInAddress(askedFields(), "draft");
  if (byId("query-form").checkValidity()) showTable(askedFields());
  else showResult("Fill in its parameters, and run it.");
};
let pendingAddress; // A browser refuses to change the address at every keystroke.
byId("query-form").addEventListener("input", ({ target }) => {
  if (target === byId("saved")) return;
  if (target === byId("query")) {
    byId("saved").value = "";
    showParameterFields();
  }
  clearTimeout(pendingAddress);
  pendingAddress = setTimeout(() => keepInAddress(askedFields(), "draft"), 400);
});
byId("query-form").onsubmit = (event) => {
  event.preventDefault();
  clearTimeout(pendingAddress);
  const actions = { table: showTable, graph: showGraph, csv: download };
  actions[event.submitter.value](askedFields());
};
byId("query-form").onkeydown = ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) byId("table").click();
};
// A reload may come before the address has caught up with the typing.
addEventListener("pagehide", () => {
  keepOwnQuery(queryBox.text);
  sessionStorage["kg-text"] = queryBox.text;
  sessionStorage["kg-values"] = JSON.stringify(values);
});

const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
const addressed = savedQuery(values.query) ?? values.query ?? DEFAULT_QUERY;
if (isReload) Object.assign(values, JSON.parse(sessionStorage["kg-values"] ?? "{}"));
loadQuery((isReload ? sessionStorage["kg-text"] : null) ?? addressed);
byId("query").focus({ preventScroll: true });
const [form, ...rest] = location.hash.slice(1).split("&");
if (form === "draft" || queryBox.text !== addressed) keepInAddress(askedFields(), "draft");
else if (form === "graph") showGraph(askedFields(), rest.join("&"));
else if (byId("query-form").checkValidity()) showTable(askedFields(), Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
