// Shortcuts: a key clicks or focuses the element with that `data-key`. J and K move between `data-row`s.

function shown(selector) {
  return [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
}

function step(by) {
  const rows = shown("[data-row]");
  rows[Math.max(0, rows.findIndex((row) => row.contains(document.activeElement)) + by)]?.focus();
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  if (event.target.matches("input:not([type=checkbox]), select, textarea")) {
    if (key === "escape") event.target.blur();
    return;
  }
  const [target] = shown(`[data-key="${CSS.escape(key)}"]`);
  if (key === "j" || key === "k") step(key === "j" ? 1 : -1);
  else if (key === "?") document.getElementById("shortcuts").togglePopover();
  else if (target?.matches("input")) target.focus();
  else if (target && !event.repeat) target.click();
  else return;
  event.preventDefault();
});
