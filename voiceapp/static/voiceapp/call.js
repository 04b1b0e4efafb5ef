// The call page. Its translated strings are in its template, and its look follows `data-state`.

import { openAudio } from "./audio.js";
import { Connection } from "./connection.js";
import { dial, keep, takeKept, tellShop } from "./dial.js";
import { Keypad } from "./keypad.js";
import { prepareRating } from "./rating.js";
import { TalkControls } from "./talk.js";

const TELL_OF_TYPING_EVERY_MS = 3000;

const $ = (id) => document.getElementById(id);
const words = (name) => $("words").content.querySelector(`[data-name="${name}"]`)?.textContent;

const phone = $("phone");
const bubbles = new Map();
const talk = new TalkControls(
  { mute: $("mute"), mode: $("push-to-talk"), hold: $("hold") },
  { microphone: () => connection?.microphone, open: openMicrophone, onChange: tellShopOfCall },
);
const keypad = new Keypad({ pad: $("keypad"), display: $("keyed"), toggle: $("show-keypad") }, (key) =>
  connection.send({ type: "key", key }),
);
let connection = null;
let startedAt = null;
let ratingUrl = null;
const undelivered = []; // typed messages that have yet to come back as captions
let toldOfTypingAt = 0;

// A shop may link here with its customer's token, after a # so that no server logs it.
const identity = new URLSearchParams(location.hash.slice(1)).get("identity") ?? history.state?.identity;
if (identity) {
  for (const link of document.querySelectorAll("#languages a")) link.hash = new URLSearchParams({ identity });
  history.replaceState({ identity }, "", location.pathname + location.search);
}
const owner = `${phone.dataset.agent} ${identity}`;

/** With a first message the call is a typed one, until the caller turns the microphone on. */
async function call(typed) {
  const current = begin({ muted: false });
  if (typed) type(typed);
  else {
    showState("asking");
    if (!(await openMicrophone())) return current.hangUp();
  }
  if (connection !== current) return;

  showState("connecting");
  const { agent, language } = phone.dataset;
  const answer = await dial({ agent, language, identity });
  if (connection !== current) return;
  if (!answer.socket_url) {
    showProblem(answer.error ?? words("unreachable"));
    return current.hangUp();
  }
  prepareRating((ratingUrl = answer.rating_url));
  bubbles.clear();
  $("transcript").replaceChildren();
  current.line.connect(answer.socket_url);
}

/** Take up the call and the message that were under way when the last page was left. */
async function comeBack() {
  const { call: kept, draft } = await takeKept(owner);
  if (draft && !$("message").value) setDraft(draft);
  if (!kept || connection) return;
  begin(kept.talk);
  ({ startedAt, ratingUrl } = kept);
  prepareRating(ratingUrl);
  if (kept.microphone) openMicrophone();
  connection.line.resume(kept.address);
  animate();
}

function begin(talkChoices) {
  showProblem("");
  connection = new Connection(openAudio(), (message) => handlers[message.type]?.(message));
  talk.choices = talkChoices;
  return connection;
}

function leave() {
  const call = callToKeep();
  keep({ call, draft: $("message").value }, owner);
  if (!call) return connection?.hangUp();
  connection.send({ type: "leaving_page" });
  connection.close();
}

function callToKeep() {
  const address = connection?.line.address;
  return address && { address, startedAt, ratingUrl, microphone: connection.usesMicrophone, talk: talk.choices };
}

function tellShopOfCall() {
  tellShop({ type: "state", live: Boolean(connection), call: callToKeep() });
}

async function openMicrophone() {
  const current = connection;
  const lose = (problem) => {
    current.closeMicrophone();
    showProblem(problem);
    showMicrophone();
  };
  try {
    await current.openMicrophone();
  } catch (error) {
    if (connection === current) lose(words(error.name) ?? words("NotReadableError"));
    return false;
  }
  if (!current.microphone) return false; // They hung up while the browser was asking.
  current.microphone.onlost = () => lose(words("NotFoundError"));
  showProblem("");
  showMicrophone();
  return true;
}

function type(text) {
  if (!connection) return call(text);
  undelivered.push(text.trim().replace(/\s+/g, " "));
  if (phone.dataset.state === "away") giveBackUndelivered();
  else connection.send({ type: "text", text });
}

function giveBackUndelivered() {
  setDraft([...undelivered.splice(0), $("message").value].filter(Boolean).join(" "));
}

function setDraft(draft) {
  $("message").value = draft;
  tellShop({ type: "draft", draft });
}

const handlers = {
  caption: showCaption,
  state({ state, language }) {
    $("transcript").lang = $("read-back").lang = language;
    showState(state);
    if (startedAt) return;
    startedAt = Date.now();
    animate();
  },
  confirm: ({ text }) => showReadBack(text),
  error: ({ message }) => showProblem(message),
  sound: ({ blocked }) => showSoundButton(blocked && phone.dataset.state !== "asking"),
  resume: tellShopOfCall,
  away() {
    showState("away");
    keypad.clear();
  },
  back() {
    tellShopOfCall();
    giveBackUndelivered();
  },
  end: finish,
  unreachable: fail,
  dropped: fail,
};

function fail({ type }) {
  if (startedAt || $("problem").hidden) showProblem(words(type)); // a refusal has said why
  finish();
}

function finish() {
  // Whichever control had the focus is about to be hidden.
  if (document.activeElement.closest("#controls, #keypad, #confirm, #hold")) $("hang-up").focus();
  connection = startedAt = null;
  $("guest").hidden = true;
  giveBackUndelivered();
  showReadBack("");
  showSoundButton(false);
  keypad.show(false);
  showState($("transcript").children.length ? "ended" : "idle");
}

function showState(state) {
  const focusWasOnCallButton = [$("call"), $("hang-up")].includes(document.activeElement);
  phone.dataset.state = state;
  phone.classList.toggle("live", Boolean(connection));
  $("status").textContent = words(state);
  $("call-words").textContent = words(state === "ended" ? "again" : "start");
  $("confirm").inert = $("keypad").inert = state === "away";
  if (focusWasOnCallButton) $(connection ? "hang-up" : "call").focus();
  showMicrophone();
}

function showMicrophone() {
  talk.refresh();
  // A screen reader would talk over the agent, and into the microphone.
  $("captions").ariaLive = connection?.microphone ? "off" : "polite";
}

function showProblem(text) {
  $("problem").textContent = text;
  $("problem").hidden = !text;
  if (text) tellShop({ type: "open" });
}

function showSoundButton(shown) {
  $("sound").hidden = !shown;
  if (shown) tellShop({ type: "open" });
}

function showReadBack(text) {
  $("read-back").textContent = text;
  if (!text && $("confirm").contains(document.activeElement)) $("captions").focus();
  $("confirm").hidden = !text;
}

function showCaption({ key, speaker, text, final }) {
  if (!bubbles.has(key)) {
    if (speaker === "caller" && text === undelivered[0]) undelivered.shift();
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
  if (speaker === "caller") keypad.clear();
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
$("compose").onsubmit = (event) => {
  event.preventDefault();
  const text = $("message").value;
  setDraft("");
  if (text.trim()) type(text);
};
$("message").oninput = () => {
  tellShop({ type: "draft", draft: $("message").value });
  if (Date.now() - toldOfTypingAt < TELL_OF_TYPING_EVERY_MS) return;
  toldOfTypingAt = Date.now();
  connection?.send({ type: "typing" });
};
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
for (const gesture of ["click", "keydown"]) addEventListener(gesture, () => connection?.context.resume());
addEventListener("keydown", ({ key }) => key === "Escape" && tellShop({ type: "close" }));
addEventListener("message", ({ source, data }) => {
  if (source === parent && data?.type === "signed-in") $("guest").hidden = !connection;
});
addEventListener("pagehide", leave);
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  finish(); // the Back button has restored the page as it was left
  comeBack();
});
$("call").disabled = $("message").disabled = false;
showState("idle");
comeBack();
