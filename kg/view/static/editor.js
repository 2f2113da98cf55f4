// The SPARQL editor. Its address holds the query, the parameters and the state of the result.

const DEFAULT_QUERY = "SELECT ?pr ?title ?author {\n  ?pr kg:title ?title ;\n      kg:author ?author .\n}\nLIMIT 20\n";
const queryBox = new QueryBox(byId("query"));
const latestRun = new LatestRequest();
let onScreen = null; // The `fields` that the result came from, and the `order` of a table.

// The query and its filled-in parameters, as pairs of name and value.
function askedFields() {
  const given = parameterNames().filter((name) => values[name]?.trim()).map((name) => [name, values[name].trim()]);
  return [["query", queryBox.text], ...given];
}

// Whether the form still holds what was run. The user may have typed on since.
function isStillInForm(fields) {
  return JSON.stringify(fields) === JSON.stringify(askedFields());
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

// `source` becomes `onScreen`. It is null for what is no result, such as an error.
function showResult(source, status, ...parts) {
  onScreen = source;
  byId("status").textContent = status;
  keepingFocus(() => byId("result").replaceChildren(...parts.filter(Boolean)));
  showWhetherOutdated();
}

function showWhetherOutdated() {
  byId("outdated").hidden = !onScreen || isStillInForm(onScreen.fields);
}

function errorText(message) {
  return element("pre", { role: "alert" }, message);
}

function hintNotes(hints) {
  const searchLink = (words) => element("a", { href: searchPageUrl(words) }, `Search for ${words}`);
  return hints.map(({ text, sought }) => element("p", { role: "note" }, text, " ", sought && searchLink(sought)));
}

// Send the query to one of the editor's routes, and mark its mistakes and hints.
// If it fails, show why and return null. `retry` is called once the user has chosen another value for a parameter.
async function ask(route, fields, order, retry) {
  const controller = latestRun.start();
  byId("status").textContent = "Running…";
  let reply;
  try {
    reply = await askServer(route, [...fields, ...Object.entries(order)], { controller });
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    if (latestRun.is(controller)) showResult(null, "", errorText(error.message));
    return null;
  }
  const { error, places = [], hints = [], parameter, choices } = reply;
  if (new Map(fields).get("query") === queryBox.text) {
    queryBox.mark(error ? places : hints.flatMap((hint) => hint.places), error ? "wrong" : "doubtful");
    markParameter(parameter);
  }
  if (!error) return reply;
  showResult(null, "", errorText(error), choices && choiceList(parameter, choices, retry));
  byId("result").scrollIntoView({ block: "nearest" });
  return null;
}

// Run the query and show its table. With `download`, also save the table's rows from that same run.
async function showTable(fields, order = {}, { download = false } = {}) {
  if (isStillInForm(fields)) keepInAddress(fields, String(new URLSearchParams(order)));
  const result = await ask(download ? "download" : "table", fields, order, () => showTable(askedFields(), order, { download }));
  if (!result) return;
  let total = `${result.isTruncated ? "at least " : ""}${counted(result.total, "row")}`;
  if (result.total > result.rows.length) total = `The first ${result.rows.length.toLocaleString("en")} of ${total}`;
  const failure = result.csvError && errorText(result.csvError);
  showResult({ fields, order }, total, failure, ...hintNotes(result.hints), tableOf(result, fields, order));
  if (result.csv) {
    const file = new Blob([result.csv], { type: "text/csv" });
    element("a", { href: URL.createObjectURL(file), download: "kg.csv" }).click();
  }
}

async function showGraph(fields, state = "") {
  const keep = (hash) => keepInAddress(fields, ["graph", hash].filter(Boolean).join("&"));
  keep(state);
  const checked = await ask("check", fields, {}, () => showGraph(askedFields()));
  if (!checked) return;
  const frame = element("iframe", { src: `./?${new URLSearchParams(fields)}${state && `#${state}`}`, title: "The result as a graph" });
  frame.addEventListener("state", ({ detail }) => {
    if (isStillInForm(fields)) keep(detail);
  });
  frame.onload = () => {
    byId("busy").hidden = true;
    // An error comes as a whole page, whose navigation would stand inside the editor's.
    const failure = frame.contentDocument?.querySelector("[role=alert]");
    if (failure) frame.replaceWith(errorText(failure.textContent));
  };
  byId("busy").hidden = false;
  showResult({ fields }, "", ...hintNotes(checked.hints), frame);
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
  else showResult(null, "Fill in its parameters, and run it.");
};
let pendingAddress; // A browser refuses to change the address at every keystroke.
byId("query-form").addEventListener("input", ({ target }) => {
  if (target === byId("saved")) return;
  if (target === byId("query")) {
    byId("saved").value = "";
    showParameterFields();
  }
  showWhetherOutdated();
  clearTimeout(pendingAddress);
  pendingAddress = setTimeout(() => keepInAddress(askedFields(), "draft"), 400);
});
byId("query-form").onsubmit = (event) => {
  event.preventDefault();
  clearTimeout(pendingAddress);
  const action = event.submitter.value;
  if (action === "graph") showGraph(askedFields());
  else if (action === "csv") showTable(askedFields(), onScreen?.order, { download: true });
  else showTable(askedFields());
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
