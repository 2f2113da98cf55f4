// It runs before the page is drawn, which would otherwise flash in the other theme.

// A sandboxed frame has no storage. What would be kept then lasts as long as the page.
const kept = (() => {
  try {
    return localStorage;
  } catch {
    return {};
  }
})();
document.documentElement.style.colorScheme = kept["kg-theme"] ?? "";
