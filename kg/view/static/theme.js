// Apply the stored theme. This runs before the page is drawn, which would otherwise flash in the other theme.

// A sandboxed frame has no storage. A plain object stands in, which lasts as long as the page.
const storage = (() => {
  try {
    return localStorage;
  } catch {
    return {};
  }
})();
document.documentElement.style.colorScheme = storage["kg-theme"] ?? "";
