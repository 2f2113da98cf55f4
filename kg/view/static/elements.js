// Helpers that build elements, text and links, for every page.
// Text goes into a page as text nodes, or inside markup in which the server has escaped it.

const byId = (id) => document.getElementById(id);

// Children that are false or empty are left out, so that a child may be `condition && element(...)`.
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function counted(count, what) {
  return `${count.toLocaleString("en")} ${what}${count === 1 ? "" : "s"}`;
}

function thingPageUrl(iri) {
  return `about?${new URLSearchParams({ thing: iri })}`;
}

function searchPageUrl(words) {
  return `search?${new URLSearchParams({ words })}`;
}

// Run `rebuild`. If that removes the focused element, focus the new one with the same id, or else `fallback()`.
function keepingFocus(rebuild, fallback = () => null) {
  const focused = document.activeElement;
  rebuild();
  if (!focused.isConnected || !focused.checkVisibility()) {
    const same = byId(focused.id);
    (same?.checkVisibility() ? same : fallback())?.focus({ preventScroll: true });
  }
}
