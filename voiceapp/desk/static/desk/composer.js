// The board's text box. It keeps a draft for each listener, and a message until the server has it.

import { socket } from "./socket.js";

const form = document.getElementById("write");
const box = form.elements.text;
const unsent = document.getElementById("unsent");
const drafts = new Map(); // by call and listener: a half-written hint must not go to the caller
let unconfirmed = [];
let to = { call: null, isCaller: false };
let hasLeft = false; // with Escape, to use the shortcuts

const keyOf = ({ call, isCaller }) => `${call} ${isCaller}`;

/** Say whom the box writes to: the caller or the agent of this call. */
export function address(next, isShown) {
  form.hidden = !isShown;
  box.placeholder = next.isCaller ? box.dataset.say : box.dataset.hint;
  if (keyOf(next) === keyOf(to)) return;
  drafts.set(keyOf(to), box.value);
  if (next.call !== to.call) unsent.hidden = true;
  to = next;
  box.value = drafts.get(keyOf(to)) ?? "";
  if (to.isCaller) box.focus();
}

function restoreUnconfirmed() {
  if (!unconfirmed.length) return;
  drafts.set(keyOf(to), box.value);
  for (const { key, text } of unconfirmed.toReversed()) drafts.set(key, `${text} ${drafts.get(key)}`.trim());
  box.value = drafts.get(keyOf(to));
  unsent.querySelector("q").textContent = unconfirmed.map(({ text }) => text).join(" ");
  unsent.hidden = false;
  unconfirmed = [];
}

socket.on("written", () => unconfirmed.shift());
socket.on("error", restoreUnconfirmed);
socket.on("close", restoreUnconfirmed);

form.onsubmit = (event) => {
  event.preventDefault();
  unconfirmed.push({ key: keyOf(to), text: box.value });
  socket.send("write", { call: to.call, text: box.value });
  box.value = "";
  unsent.hidden = true;
  if (!socket.isOpen) restoreUnconfirmed();
  box.focus();
};

// Whoever has a caller is writing to them, wherever their last click left the focus.
box.onfocus = () => (hasLeft = false);
addEventListener(
  "keydown",
  (event) => {
    if (event.key === "Escape") hasLeft = true;
    const isText = /^\S$/u.test(event.key) && !(event.ctrlKey || event.metaKey || event.altKey);
    if (!isText || !to.isCaller || hasLeft || event.target === box) return;
    event.stopPropagation();
    box.focus();
  },
  { capture: true },
);
