// The live board: which call is open, and what the operator does to it.

import * as composer from "./composer.js";
import * as headset from "./headset.js";
import * as panes from "./panes.js";
import { socket } from "./socket.js";

const DEBOUNCE_MS = 250;
const SAVED_WITHIN_MS = 1600; // what the socket brings reaches the database this much later

const byId = (id) => document.getElementById(id);
let chosen = new URLSearchParams(location.search).get("call");
let operator = { hearing: null, holding: false };
const timers = {};

async function refresh() {
  await panes.refresh().catch(() => {}); // the socket is down too, and refreshes on its return
  showControls();
}

function refreshIn(ms) {
  timers[ms] ??= setTimeout(() => {
    delete timers[ms];
    refresh();
  }, ms);
}

function choose(call) {
  if (call === chosen) return;
  if (operator.hearing) socket.send("stop_listening");
  chosen = call;
  history.replaceState(null, "", call ? `?call=${call}` : location.pathname);
  panes.clearTimeline();
  showTrouble("");
  composer.address({ call, isCaller: operator.holding }, operator.holding);
  socket.send("watch", { call });
}

async function take(call) {
  await headset.enable();
  choose(call);
  socket.send("take", { call });
}

async function startSpeaking() {
  const fail = () => {
    headset.stopSpeaking();
    showTrouble(byId("trouble").dataset.microphone);
    showControls();
  };
  await headset.startSpeaking(fail).catch(fail);
  if (!operator.holding) headset.stopSpeaking();
  showControls();
}

function showTrouble(text) {
  byId("trouble").textContent = text;
  byId("trouble").hidden = !text;
}

function showControls() {
  const { state } = byId("chosen").dataset;
  const isLive = ["agent", "queued", "operator"].includes(state);
  const shown = {
    accept: !operator.holding && state === "queued",
    take: !operator.holding && state === "agent",
    listen: !operator.holding && isLive,
    microphone: operator.holding,
    "hand-back": operator.holding,
    "hang-up": isLive,
  };
  for (const [id, is] of Object.entries(shown)) Object.assign(byId(id), { hidden: !is, disabled: !socket.isOpen });
  byId("listen").ariaPressed = operator.hearing === chosen;
  byId("microphone").ariaPressed = headset.isSpeaking();
  byId("microphone").dataset.icon = headset.isSpeaking() ? "mic" : "mic_off";
  composer.address({ call: chosen, isCaller: operator.holding }, operator.holding || state === "agent");
}

function follow(next) {
  const before = operator;
  operator = next;
  if (operator.hearing !== before.hearing) headset.silence();
  if (operator.holding !== before.holding) {
    showTrouble("");
    if (operator.holding) startSpeaking();
    else headset.stopSpeaking();
  }
  if (operator.holding) choose(operator.hearing);
  if (operator.available !== before.available) refreshIn(DEBOUNCE_MS);
  showControls();
}

function begin() {
  socket.send("watch", { call: chosen });
  const answered = sessionStorage.answer;
  delete sessionStorage.answer;
  if (answered) take(answered);
}

socket.on("open", begin);
socket.on("close", () => follow({ hearing: null, holding: false }));
socket.on("status", follow);
socket.on("error", (error) => showTrouble(error.message));
socket.on("watching", () => {
  panes.forgetUpdates();
  refresh();
  refreshIn(SAVED_WITHIN_MS);
});
socket.on("news", ({ news }) => {
  for (const { call, what, line, html } of news) {
    if (line) panes.showLastUtterance(call, line);
    if (html && call === chosen) panes.showRow(html);
    if (what === "call") refreshIn(DEBOUNCE_MS);
    if (what === "tool" || (line && call === chosen)) refreshIn(SAVED_WITHIN_MS);
  }
});
if (socket.isOpen) begin();

byId("accept").onclick = byId("take").onclick = () => take(chosen);
byId("hand-back").onclick = () => socket.send("hand_back");
byId("end").onclick = () => socket.send("hang_up", { call: chosen });
byId("listen").onclick = async () => {
  await headset.enable();
  socket.send(operator.hearing === chosen ? "stop_listening" : "listen", { call: chosen });
};
byId("microphone").onclick = () => {
  if (headset.isSpeaking()) headset.stopSpeaking();
  else startSpeaking();
  showControls();
};

addEventListener("answer", (event) => {
  event.preventDefault();
  take(event.detail);
});
addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey) return;
  if ("call" in link.dataset) {
    event.preventDefault();
    if (!operator.holding) choose(link.dataset.call || null);
  } else if (operator.holding) {
    event.preventDefault(); // leaving this page would drop the caller
    open(link.href);
  }
});
addEventListener("beforeunload", (event) => {
  if (operator.holding) event.preventDefault();
});
