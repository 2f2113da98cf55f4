// The support matrix: its filter by name, its arrow keys, and the evidence that a cell opens.

const nameField = byId("only-name");
const latestDetails = new LatestRequest();
const foldedName = (text) => text.toLowerCase().replace(/[\s_-]/g, "");
const shownRows = () => [...document.querySelectorAll("#matrix tbody tr:not([hidden])")];

function filterByName() {
  const rows = document.querySelectorAll("#matrix tbody tr");
  if (!rows.length) return;
  const typed = foldedName(nameField.value);
  for (const row of rows) {
    const names = [row.dataset.operator, ...row.dataset.names.split(" ")];
    row.hidden = !names.some((name) => foldedName(name).includes(typed));
  }
  const shown = shownRows();
  const all = counted(rows.length, "operator");
  byId("shown").textContent = typed ? `${shown.length.toLocaleString("en")} of ${all}` : all;
  if (!shown.length) byId("shown").textContent = `No operator matches “${nameField.value.trim()}”.`;
  byId("matrix").hidden = !shown.length;
  if (shown.length) makeTabStop(shown[0].querySelector("button"));
}

// The matrix is one stop of the Tab key, and not thousands.
function makeTabStop(control) {
  byId("matrix").querySelector("tbody [tabindex='0']")?.setAttribute("tabindex", "-1");
  control.tabIndex = 0;
}

function moveFocus(event) {
  const cell = event.target.closest("#matrix tbody :is(td, th)");
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  if (!cell || !step || event.altKey) return;
  event.preventDefault();
  const rows = shownRows();
  const next = rows[rows.indexOf(cell.parentElement) + step[0]]?.cells[cell.cellIndex + step[1]]?.firstElementChild;
  if (!next) return;
  makeTabStop(next);
  next.focus();
}

async function showDetails({ target }) {
  const cell = target.closest("#matrix td");
  if (!cell) return;
  const column = byId("matrix").querySelector("thead tr").cells[cell.cellIndex];
  const asked = { operator: cell.parentElement.dataset.operator, ...column.dataset };
  const [content, controller] = [byId("details-content"), latestDetails.start()];
  content.replaceChildren(element("p", { className: "muted" }, "Loading…"));
  byId("details").showModal();
  try {
    content.innerHTML = await askServer("support", asked, { controller, quiet: true });
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    if (latestDetails.is(controller)) content.replaceChildren(element("p", { role: "alert" }, error.message));
  }
}

nameField.oninput = () => {
  const fields = new URLSearchParams(location.search);
  fields.set("name", nameField.value.trim());
  if (!fields.get("name")) fields.delete("name");
  history.replaceState(null, "", `${location.pathname}?${fields}`);
  filterByName();
};
byId("details").onclick = ({ target }) => { if (target === byId("details")) target.close(); };
addEventListener("click", showDetails);
addEventListener("keydown", moveFocus);
addEventListener("answers", filterByName);
filterByName();
