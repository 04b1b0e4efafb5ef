// The inbox and a case's page: keeps their list up to date, and takes a double click as one.

import { socket } from "./socket.js";

const DEBOUNCE_MS = 300;
const REFRESH_EVERY_MS = 60000; // a case becomes overdue with no event

const list = document.querySelector("[data-live]");
const contentOf = (row) => `${row.dataset.revision} ${row.textContent}`;
const isEdited = (row) => [...row.querySelectorAll("option")].some((each) => each.index && each.selected !== each.defaultSelected);
let timer = null;
let latestRequest = 0;

async function refresh() {
  timer = null;
  const request = ++latestRequest;
  const response = await fetch(location.href).catch(() => null);
  if (!response?.ok || response.redirected) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (request !== latestRequest) return;
  // A row that is the same, or whose owner is being chosen, stays with its focus and its choice.
  const rows = [...page.querySelector("[data-live]").children].map((fresh) => {
    const shown = document.getElementById(fresh.id);
    return shown && (contentOf(shown) === contentOf(fresh) || isEdited(shown)) ? shown : fresh;
  });
  const focused = document.activeElement;
  const focusedRow = focused.closest("[data-row]")?.id;
  if (rows.length === list.children.length && rows.every((row, at) => row.id === list.children[at].id)) {
    for (const row of rows) if (!list.contains(row)) document.getElementById(row.id).replaceWith(row);
  } else {
    list.replaceChildren(...rows); // each of them ignores the pointer again: see `settle` in the CSS
  }
  (focused.isConnected ? focused : document.getElementById(focusedRow))?.focus({ preventScroll: true });
}

function refreshSoon() {
  timer ??= setTimeout(refresh, DEBOUNCE_MS);
}

socket.on("open", refreshSoon);
socket.on("cases", refreshSoon);
setInterval(refreshSoon, REFRESH_EVERY_MS);

// By the second click, another case's button may be under the pointer.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("form button")) event.preventDefault();
});
