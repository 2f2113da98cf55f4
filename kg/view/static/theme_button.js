// The button that switches between the light and the dark theme.

function showTheme() {
  const dark = storage["kg-theme"] ? storage["kg-theme"] === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  document.documentElement.style.colorScheme = dark ? "dark" : "light";
  byId("theme").textContent = dark ? "Light" : "Dark";
  dispatchEvent(new Event("theme"));
}

byId("theme").onclick = () => {
  storage["kg-theme"] = document.documentElement.style.colorScheme === "dark" ? "light" : "dark";
  showTheme();
};
matchMedia("(prefers-color-scheme: dark)").onchange = showTheme;
addEventListener("storage", showTheme); // From another tab, or from the editor around this frame.
showTheme();
