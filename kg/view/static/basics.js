// What every page shares. Text goes into a page as text nodes, or inside markup in which the server has escaped it.

const byId = (id) => document.getElementById(id);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function counted(count, what) {
  return `${count.toLocaleString("en")} ${what}${count === 1 ? "" : "s"}`;
}

function pageOf(iri) {
  return `about?${new URLSearchParams({ thing: iri })}`;
}

// What is built anew loses the keyboard's focus, so it goes back to the element with the same id, or else to `heir`.
function keepingFocus(rebuild, heir = () => null) {
  const focused = document.activeElement;
  rebuild();
  if (!focused.isConnected || !focused.checkVisibility()) {
    const same = byId(focused.id);
    (same?.checkVisibility() ? same : heir())?.focus({ preventScroll: true });
  }
}

// The server's refusal, or the user's own Stop. Its message is for the user.
class Failure extends Error {}

const requests = new Set();

// The server kills the work of a request that is given up.
async function fetchOwn(address, read, { controller = new AbortController(), quiet = false } = {}) {
  if (!quiet) requests.add(controller);
  byId("busy").hidden = !requests.size;
  try {
    const answer = await fetch(address, { signal: controller.signal });
    if (!answer.ok) throw new Failure(await answer.text());
    return await read(answer);
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw new Failure(controller.signal.aborted ? "Stopped." : "The server does not answer. Is kg serve still running?");
  } finally {
    requests.delete(controller);
    byId("busy").hidden = !requests.size;
  }
}

function ask(route, parameters, options) {
  return fetchOwn(`internal/${route}?${new URLSearchParams(parameters)}`, (answer) => answer.json(), options);
}

// Of several requests for one purpose, only the latest counts.
class Latest {
  start() {
    this.controller?.abort();
    return (this.controller = new AbortController());
  }

  is(controller) {
    return controller === this.controller;
  }
}

function showTheme() {
  const dark = kept["kg-theme"] ? kept["kg-theme"] === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  document.documentElement.style.colorScheme = dark ? "dark" : "light";
  byId("theme").textContent = dark ? "Light" : "Dark";
  dispatchEvent(new Event("theme"));
}

byId("theme").onclick = () => {
  kept["kg-theme"] = document.documentElement.style.colorScheme === "dark" ? "light" : "dark";
  showTheme();
};
matchMedia("(prefers-color-scheme: dark)").onchange = showTheme;
addEventListener("storage", showTheme); // From another tab, or from the editor around this frame.
showTheme();

let beforeStop; // Stop is about to be hidden, so the focus goes back to where it came from.
byId("stop").onfocus = ({ relatedTarget }) => { beforeStop = relatedTarget; };
byId("stop").onclick = () => {
  beforeStop?.focus();
  for (const controller of requests) controller.abort();
  stop(); // The loading of another page.
  byId("busy").hidden = true;
};
addEventListener("beforeunload", () => { byId("busy").hidden = false; });
addEventListener("pageshow", () => { byId("busy").hidden = !requests.size; });
