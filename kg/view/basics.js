// What every page shares. All text goes into a page as text nodes, so none of it can be markup.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function counted(count, what) {
  return `${count.toLocaleString("en")} ${what}${count === 1 ? "" : "s"}`;
}

function viewOf(iri) {
  return `./?${new URLSearchParams({ thing: iri })}`;
}

class ServerError extends Error {}

async function ask(route, parameters, signal) {
  const answer = await fetch(`internal/${route}?${new URLSearchParams(parameters)}`, { signal }).catch((error) => {
    throw error.name === "AbortError" ? error : new ServerError("The server does not answer. Is kg serve still running?");
  });
  if (!answer.ok) throw new ServerError(await answer.text());
  return answer.json();
}

function followTheme(changed = () => {}) {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const set = (dark) => {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    byId("theme").textContent = dark ? "Light" : "Dark";
  };
  const outer = frameElement?.ownerDocument.documentElement.dataset.theme; // The editor's, around a result.
  set(outer ? outer === "dark" : prefersDark.matches);
  byId("theme").onclick = () => { set(document.documentElement.dataset.theme !== "dark"); changed(); };
  prefersDark.onchange = () => { set(prefersDark.matches); changed(); };
}
