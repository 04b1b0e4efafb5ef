// What every page of the desk does: availability, ringing, the theme and the keyboard.

import "./keys.js";
import { ring } from "./ringer.js";
import { socket } from "./socket.js";

const byId = (id) => document.getElementById(id);
const title = document.title;
let ringing = null;

function count(badge, number) {
  badge.textContent = number;
  badge.hidden = !number;
}

function showRinging(next) {
  ringing = next;
  byId("ringing").hidden = !ringing;
  byId("ringing-caller").textContent = ringing?.caller ?? "";
  document.title = ringing ? `☎ ${title}` : title;
  ring(ringing?.caller);
}

socket.on("status", (status) => {
  byId("offline").hidden = true;
  byId("available").checked = status.available;
  count(byId("waiting"), status.waiting);
  count(byId("tasks"), status.tasks);
  showRinging(status.ringing);
});

socket.on("close", () => {
  byId("offline").hidden = false;
  showRinging(null);
});

byId("available").onchange = ({ target }) => {
  const tell = () => socket.send("available", { on: target.checked });
  if (socket.isOpen) tell();
  else socket.addEventListener("open", tell, { once: true });
  if (target.checked) window.Notification?.requestPermission();
};

// Calls are held on the board. It takes this event itself; any other page goes there.
byId("answer").onclick = ({ target }) => {
  if (dispatchEvent(new CustomEvent("answer", { detail: ringing.call, cancelable: true }))) {
    sessionStorage.answer = ringing.call;
    location.assign(`${target.dataset.board}?call=${ringing.call}`);
  }
};

byId("theme").onclick = () => {
  const { dataset } = document.documentElement;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = (dataset.theme ? dataset.theme === "dark" : prefersDark) ? "light" : "dark";
  document.cookie = `theme=${dataset.theme}; path=/; max-age=31536000; samesite=lax`;
};

// On a narrow screen the sections scroll sideways.
const current = document.querySelector(".sidebar [aria-current=page]");
if (current) current.parentElement.scrollLeft = current.offsetLeft - (innerWidth - current.offsetWidth) / 2;
