// Shortcuts: a key clicks or focuses the element with that `data-key`. J and K move between `data-row`s.

const TYPING_PAUSE_MS = 1500;
let typedAt = -Infinity;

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
    typedAt = key === "escape" || key === "tab" ? -Infinity : event.timeStamp;
    if (key === "escape") event.target.blur();
    return;
  }
  // A field can vanish in mid-sentence, as when the call ends. The rest of it is not shortcuts.
  if (event.timeStamp - typedAt < TYPING_PAUSE_MS) {
    typedAt = key === "escape" ? -Infinity : event.timeStamp;
    return;
  }
  const [target] = shown(`[data-key="${CSS.escape(key)}"]`);
  if (key === "j" || key === "k") step(key === "j" ? 1 : -1);
  else if (key === "?") document.getElementById("shortcuts").togglePopover();
  else if (target?.matches("input, textarea")) target.focus();
  else if (target && !event.repeat) target.click();
  else return;
  event.preventDefault();
});
