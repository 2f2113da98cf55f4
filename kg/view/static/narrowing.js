// The filters of a page. Only its answers are fetched anew, so that the keyboard keeps its place.

const narrowing = document.querySelector(".narrowing");
const latestAnswers = new Latest();

async function showAnswers() {
  const controller = latestAnswers.start();
  try {
    const page = await fetchOwn(location.href, (answer) => answer.text(), { controller });
    byId("answers").replaceWith(new DOMParser().parseFromString(page, "text/html").getElementById("answers"));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    if (latestAnswers.is(controller)) byId("answers").replaceChildren(element("pre", { role: "alert" }, error.message));
  }
}

if (narrowing) {
  narrowing.onsubmit = (event) => event.preventDefault();
  narrowing.onchange = () => {
    const given = [...new FormData(narrowing)].filter(([, value]) => value.trim());
    history.pushState(null, "", `${location.pathname}?${new URLSearchParams(given)}`);
    showAnswers();
  };
  onpopstate = () => {
    const given = new URLSearchParams(location.search);
    for (const field of narrowing.querySelectorAll(".field")) field.value = given.get(field.name) ?? "";
    showAnswers();
  };
}
