// The admin's trial of a conversation. This page stands where a shop's would: the framed call page
// asks it to dial, so it learns which call to follow.

import { keep, takeKept } from "./dial.js";

const REFRESH_MS = 700;

const phone = document.getElementById("phone");
const caller = document.getElementById("caller");
const turns = document.getElementById("turns");
let following = null;
const toKeep = {}; // for the frame, after a reload

async function dial({ language }) {
  const body = new FormData(caller);
  body.set("language", language);
  try {
    const answer = await (await fetch(location.pathname, { method: "POST", body })).json();
    if (answer.call) follow(answer.call);
    return answer;
  } catch {
    return {};
  }
}

async function follow(call) {
  following = call;
  history.replaceState({ call, email: caller.elements.email.value }, "");
  let shown = "";
  do {
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    const response = await fetch(`${call}/`, { redirect: "manual" }).catch(() => null);
    if (response?.ok === false && response.status < 500) return; // signed out, or the call is gone
    const html = response?.ok ? await response.text() : shown;
    if (following !== call) return;
    if (html !== shown) show((shown = html));
  } while (!(shown && turns.querySelector("[data-ended]")));
}

function show(html) {
  const opened = [...turns.querySelectorAll("details[open]")].map(({ id }) => id);
  turns.innerHTML = html;
  for (const details of turns.querySelectorAll("details")) details.open = opened.includes(details.id);
  turns.scrollTop = turns.scrollHeight;
}

addEventListener("message", async ({ source, data, ports }) => {
  if (source !== phone.contentWindow) return;
  if (data.type === "dial") ports[0].postMessage(await dial(data.request));
  if (data.type === "kept") ports[0].postMessage(await takeKept(location.pathname));
  if (data.type === "state") toKeep.call = data.call;
  if (data.type === "draft") toKeep.draft = data.draft;
});
addEventListener("pagehide", () => keep(toKeep, location.pathname));
if (history.state?.call) {
  caller.elements.email.value = history.state.email;
  follow(history.state.call);
}
caller.onsubmit = (event) => event.preventDefault();
phone.onload = () => {
  const isDark = document.documentElement.classList.contains("dark");
  phone.contentDocument.documentElement.dataset.theme = isDark ? "dark" : "light";
};
phone.src = phone.dataset.src; // only now, as the frame's messages are not sent twice
