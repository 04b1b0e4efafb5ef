// The admin's trial of a conversation. This page stands where a shop's would: the framed call page
// asks it to dial, so it learns which call to follow.

const REFRESH_MS = 700;

const phone = document.getElementById("phone");
const caller = document.getElementById("caller");
const turns = document.getElementById("turns");
let following = null;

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
  // It has nothing else to give: a trial does not outlast its page.
  if (source === phone.contentWindow) ports[0]?.postMessage(data.type === "dial" ? await dial(data.request) : null);
});
caller.onsubmit = (event) => event.preventDefault();
phone.onload = () => {
  const isDark = document.documentElement.classList.contains("dark");
  phone.contentDocument.documentElement.dataset.theme = isDark ? "dark" : "light";
};
phone.src = phone.dataset.src; // only now, as the frame's messages are not sent twice
