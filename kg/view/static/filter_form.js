// The form that filters a page's answers. Only the answers are replaced, so that the form keeps the keyboard's focus.

const filterForm = document.querySelector(".filters");
const latestAnswers = new LatestRequest();
let shownQuery = location.search;

// A page with a wrong field comes with the status 400, and is still a whole page.
async function fetchPage(controller) {
  const parsed = (text) => new DOMParser().parseFromString(text, "text/html");
  try {
    return parsed(await fetchFromServer(location.href, (answer) => answer.text(), { controller }));
  } catch (error) {
    if (error instanceof RequestError && error.message.startsWith("<!doctype html>")) return parsed(error.message);
    throw error;
  }
}

function markFields(page) {
  byId("field-errors").replaceChildren(...page.getElementById("field-errors")?.children ?? []);
  for (const field of filterForm.querySelectorAll(".field")) field.ariaInvalid = byId(`${field.name}-error`) ? "true" : null;
}

// The answers stay as they are if the request fails.
async function showAnswers() {
  const controller = latestAnswers.start();
  shownQuery = location.search;
  try {
    const page = await fetchPage(controller);
    markFields(page);
    for (const id of ["answers", "related", "versions"]) byId(id)?.replaceWith(page.getElementById(id) ?? "");
    dispatchEvent(new Event("answers"));
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    if (latestAnswers.is(controller)) byId("field-errors").replaceChildren(element("p", {}, error.message));
  }
}

function applyForm() {
  const given = [...new FormData(filterForm)].filter(([, value]) => value.trim());
  const query = `?${new URLSearchParams(given)}`;
  if (query !== location.search) history.pushState(null, "", location.pathname + query);
  showAnswers();
}

if (filterForm) {
  filterForm.onsubmit = (event) => {
    event.preventDefault();
    if (event.submitter) applyForm();
  };
  filterForm.onchange = ({ target }) => { if (!("inPage" in target.dataset)) applyForm(); };
  onpopstate = () => {
    if (location.search === shownQuery) return; // A link to a section of this page.
    const given = new URLSearchParams(location.search);
    const values = Object.fromEntries([...given.keys()].map((name) => [name, given.getAll(name)]));
    for (const field of filterForm.querySelectorAll(".field")) field.value = values[field.name]?.shift() ?? "";
    showAnswers();
  };
}
