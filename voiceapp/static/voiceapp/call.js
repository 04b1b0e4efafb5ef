// The call page. Its translated strings are in its template, and its look follows `data-state`.

import { openAudio } from "./audio.js";
import { dial, dialThroughShop, tellShop } from "./dial.js";
import { Connection } from "./connection.js";
import { prepareRating } from "./rating.js";
import { TalkControls } from "./talk.js";

const $ = (id) => document.getElementById(id);
const words = (name) => $("words").content.querySelector(`[data-name="${name}"]`)?.textContent;

const phone = $("phone");
const bubbles = new Map();
const talk = new TalkControls(
  { mute: $("mute"), mode: $("push-to-talk"), hold: $("hold") },
  () => connection?.microphone,
  openMicrophone,
);
let connection = null;
let startedAt = null;
let firstMessage = ""; // given back to a caller who finds no room

// A shop may link here with its customer's token, after a # so that no server logs it.
const identity = new URLSearchParams(location.hash.slice(1)).get("identity") ?? undefined;
if (identity) {
  for (const link of document.querySelectorAll("#languages a")) link.hash = location.hash;
  history.replaceState(null, "", location.pathname + location.search);
}

/** With a first message the call is a typed one, until the caller turns the microphone on. */
async function call(typed) {
  showProblem("");
  firstMessage = typed?.text ?? "";
  const current = (connection = new Connection(await openAudio(), (message) => handlers[message.type]?.(message)));
  showState("connecting");
  if (typed) current.send(typed);
  else if (!(await openMicrophone())) return current.hangUp();
  if (connection !== current) return;

  const { agent, language } = phone.dataset;
  const answer = await (parent === window ? dial : dialThroughShop)({ agent, language, identity });
  if (connection !== current) return;
  if (!answer.socket_url) {
    showProblem(answer.error ?? words("unreachable"));
    $("message").value ||= firstMessage;
    return current.hangUp();
  }
  prepareRating(answer.rating_url);
  bubbles.clear();
  $("transcript").replaceChildren();
  current.connect(answer.socket_url);
  startedAt = Date.now();
  showState("agent");
  animate();
}

async function openMicrophone() {
  const current = connection;
  try {
    await current.openMicrophone();
  } catch (error) {
    showProblem(words(error.name) ?? words("NotReadableError"));
    return false;
  }
  if (!current.microphone) return false; // They hung up while the browser was asking.
  current.microphone.onlost = () => {
    current.closeMicrophone();
    showProblem(words("NotFoundError"));
    showMicrophone();
  };
  showProblem("");
  showMicrophone();
  return true;
}

function type(text) {
  const message = { type: "text", text };
  if (connection) connection.send(message);
  else call(message);
}

const handlers = {
  caption: showCaption,
  state: ({ state, language }) => {
    $("transcript").lang = $("read-back").lang = language;
    showState(state);
  },
  confirm: ({ text }) => showReadBack(text),
  error: ({ message }) => showProblem(message),
  end: finish,
  dropped() {
    if ($("problem").hidden) showProblem(words("dropped"));
    if (!bubbles.size) $("message").value ||= firstMessage;
    finish();
  },
};

function finish() {
  // Whichever control had the focus is about to be hidden.
  if (document.activeElement.closest("#controls, #keypad, #confirm, #hold")) $("hang-up").focus();
  connection = startedAt = null;
  showReadBack("");
  showKeypad(false);
  showState($("transcript").children.length ? "ended" : "idle");
}

function showState(state) {
  const focusWasOnCallButton = [$("call"), $("hang-up")].includes(document.activeElement);
  phone.dataset.state = state;
  phone.classList.toggle("live", Boolean(connection));
  $("status").textContent = words(state);
  $("call-words").textContent = words(state === "ended" ? "again" : "start");
  if (focusWasOnCallButton) $(connection ? "hang-up" : "call").focus();
  showMicrophone();
  tellShop({ type: "state", live: Boolean(connection) });
}

function showMicrophone() {
  talk.refresh();
  // A screen reader would talk over the agent, and into the microphone.
  $("captions").ariaLive = connection?.microphone ? "off" : "polite";
}

function showProblem(text) {
  $("problem").textContent = text;
  $("problem").hidden = !text;
}

function showReadBack(text) {
  $("read-back").textContent = text;
  if (!text && $("confirm").contains(document.activeElement)) $("captions").focus();
  $("confirm").hidden = !text;
}

function showKeypad(shown) {
  $("keypad").hidden = !shown;
  $("show-keypad").ariaPressed = String(shown);
  $("keyed").value = "";
}

function showCaption({ key, speaker, text, final }) {
  if (!bubbles.has(key)) {
    const bubble = $("bubble").content.firstElementChild.cloneNode(true);
    bubble.firstElementChild.textContent = words(`by-${speaker}`);
    bubble.classList.add(speaker);
    bubbles.set(key, $("transcript").appendChild(bubble));
  }
  const bubble = bubbles.get(key);
  bubble.lastElementChild.textContent = text;
  bubble.hidden = !text;
  bubble.ariaBusy = String(!final);
  bubble.classList.toggle("partial", !final && speaker === "caller");
  if (speaker === "caller") $("keyed").value = "";
}

function animate() {
  phone.style.setProperty("--heard", connection?.player.level ?? 0);
  phone.style.setProperty("--said", connection?.microphone?.level ?? 0);
  if (!startedAt) return;
  const seconds = Math.floor((Date.now() - startedAt) / 1000);
  $("clock").textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  setTimeout(animate, 80);
}

$("call").onclick = () => connection || call();
$("hang-up").onclick = () => connection?.hangUp();
$("show-keypad").onclick = () => showKeypad($("keypad").hidden);
$("compose").onsubmit = (event) => {
  event.preventDefault();
  if ($("message").value.trim()) type($("message").value);
  $("message").value = "";
};
for (const button of $("keypad").querySelectorAll("button")) {
  button.onclick = () => {
    connection.send({ type: "key", key: button.value });
    $("keyed").value += button.value;
  };
}
for (const button of $("confirm").querySelectorAll("button")) {
  button.onclick = () => {
    const text = $("read-back").textContent;
    connection.send({ type: "confirm", yes: button.value === "yes", text });
    showReadBack("");
  };
}
for (const button of document.querySelectorAll(".suggestion")) {
  button.onclick = () => type(button.querySelector("q").textContent);
}
addEventListener("pagehide", () => connection?.hangUp());
addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  if (key === "Escape") tellShop({ type: "close" });
  if ($("keypad").hidden || ctrlKey || metaKey) return;
  $("keypad").querySelector(`[value="${CSS.escape(key)}"]`)?.click();
});
$("call").disabled = $("message").disabled = false;
showState("idle");
