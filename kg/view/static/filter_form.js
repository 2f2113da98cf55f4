// The form that filters a page's answers. Only the answers are replaced, so that the form keeps the keyboard's focus.

const filterForm = document.querySelector(".filters");
const latestAnswers = new LatestRequest();

async function showAnswers() {
  const controller = latestAnswers.start();
  try {
    const page = await fetchFromServer(location.href, (answer) => answer.text(), { controller });
    byId("answers").replaceWith(new DOMParser().parseFromString(page, "text/html").getElementById("answers"));
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    if (latestAnswers.is(controller)) byId("answers").replaceChildren(element("pre", { role: "alert" }, error.message));
  }
}

if (filterForm) {
  filterForm.onsubmit = (event) => event.preventDefault();
  filterForm.onchange = () => {
    const given = [...new FormData(filterForm)].filter(([, value]) => value.trim());
    history.pushState(null, "", `${location.pathname}?${new URLSearchParams(given)}`);
    showAnswers();
  };
  onpopstate = () => {
    const given = new URLSearchParams(location.search);
    const values = Object.fromEntries([...given.keys()].map((name) => [name, given.getAll(name)]));
    for (const field of filterForm.querySelectorAll(".field")) field.value = values[field.name]?.shift() ?? "";
    showAnswers();
  };
}
