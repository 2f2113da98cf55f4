// The SPARQL editor. Its address holds the query and the parameters, so that a link gives the same result.

const FIRST = "SELECT ?pr ?title ?author {\n  ?pr kg:title ?title ;\n      kg:author ?author .\n}\nLIMIT 20\n";
const EXAMPLES = { who: "a login", repo: "owner/name", other: "owner/name", operator: "gather", pr: "name#123", since: "2024-01-01" };
const address = new URLSearchParams(location.search);
const values = Object.fromEntries(address);
let running;

function parameterNames() {
  const code = byId("query").value.replace(/"(?:[^"\\\n]|\\.)*"|<[^<>\s]*>|#.*/g, "");
  return [...new Set(code.match(/\$\w+/g))].map((token) => token.slice(1));
}

function offerParameters() {
  const takes = byId("query").value.match(/^# Takes: (.*)$/m)?.[1].split(" ") ?? [];
  byId("parameters").replaceChildren(...parameterNames().map((name) => element("label", {}, name, element("input", {
    className: "field",
    value: values[name] ?? "",
    required: takes.includes(name),
    placeholder: takes.includes(`[${name}]`) ? "optional" : EXAMPLES[name] ?? "",
    oninput: ({ target }) => { values[name] = target.value; },
  }))));
}

function tableOf({ columns, rows }) {
  const cell = ({ text, thing }) =>
    element("td", { className: text.length > 40 ? "long" : "" }, thing ? element("a", { href: viewOf(thing) }, text) : text);
  return element(
    "table",
    {},
    element("thead", {}, element("tr", {}, ...columns.map((column) => element("th", {}, column)))),
    element("tbody", {}, ...rows.map((row) => element("tr", {}, ...row.map(cell)))),
  );
}

async function run(form) {
  const given = parameterNames().filter((name) => values[name]?.trim()).map((name) => [name, values[name].trim()]);
  const fields = new URLSearchParams([["query", byId("query").value], ...given]);
  history.replaceState(null, "", `?${fields}${form === "graph" ? "#graph" : ""}`);
  running?.abort(); // The server then kills the query.
  const mine = running = new AbortController();
  const finish = (status, result) => {
    if (mine !== running) return;
    byId("status").textContent = status;
    byId("stop").hidden = true;
    byId("result").replaceChildren(result);
  };
  if (form === "graph") {
    finish("", element("iframe", { src: `./?${fields}`, title: "The result as a graph" }));
    return;
  }
  byId("status").textContent = "Running…";
  byId("stop").hidden = false;
  try {
    const result = await ask("table", fields, mine.signal);
    const rows = counted(result.rows.length, "row");
    finish(result.more ? `The first ${rows}. kg query gives all.` : rows, tableOf(result));
  } catch (error) {
    if (error.name === "AbortError") finish("Stopped.", "");
    else finish("", element("pre", { role: "alert" }, error.message));
  }
}

followTheme(() => document.querySelector("iframe")?.contentDocument.getElementById("theme")?.click());
completeIn(byId("query"), byId("words"));
byId("saved").append(...data.queries.map(({ name, meaning }) => element("option", { value: name }, `${name}: ${meaning}`)));
const savedText = (name) => data.queries.find((query) => query.name === name)?.text;
byId("saved").onchange = ({ target }) => {
  if (!target.value) return;
  byId("query").value = savedText(target.value);
  offerParameters();
  byId("table").click();
};
byId("query").addEventListener("input", () => { byId("saved").value = ""; offerParameters(); });
byId("asking").onsubmit = (event) => { event.preventDefault(); run(event.submitter.value); };
byId("asking").onkeydown = ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) byId("table").click();
};
byId("stop").onclick = () => running.abort();

byId("query").value = savedText(address.get("query")) ?? address.get("query") ?? FIRST;
offerParameters();
run(location.hash === "#graph" ? "graph" : "table");
