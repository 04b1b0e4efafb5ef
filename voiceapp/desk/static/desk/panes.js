// Keeps what the board shows up to date. All of its markup is made, and escaped, by the server.

const byId = (id) => document.getElementById(id);
const timeline = byId("timeline");
const lastUtterances = new Map(); // by call: the socket is fresher than the database
let serverAheadS = byId("rows").dataset.now - Date.now() / 1000;
const receivedLive = new Set(); // ids of timeline rows, for the same reason
let latestRequest = 0;
let followsEnd = true; // unless the reader has scrolled back

/** Fetch the page again and take its changing parts. */
export async function refresh() {
  const request = ++latestRequest;
  const response = await fetch(location.href);
  // Whether we are signed out is for the socket to say: a reload would drop the operator's caller.
  if (response.redirected) return;
  if (response.status === 403) return location.reload();
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok || request !== latestRequest) return;

  const focused = document.activeElement.id;
  for (const fresh of page.querySelectorAll("[data-refresh]")) {
    const pane = byId(fresh.id);
    Object.assign(pane.dataset, fresh.dataset);
    // Left alone if it is the same, so that text stays selected.
    if (pane.source !== fresh.innerHTML) pane.innerHTML = pane.source = fresh.innerHTML;
  }
  byId(focused)?.focus({ preventScroll: true });
  for (const row of [...page.getElementById("timeline").children]) {
    if (!receivedLive.has(row.id)) place(row);
  }
  for (const [call, text] of lastUtterances) {
    if (byId(`call-${call}`)) showLastUtterance(call, text);
    else lastUtterances.delete(call);
  }
  serverAheadS = byId("rows").dataset.now - Date.now() / 1000;
  tick();
}

export function clearTimeline() {
  latestRequest++; // a page on its way is about another call
  timeline.replaceChildren();
  followsEnd = true;
}

/** Updates may have been missed, so the next refresh must replace what the socket sent. */
export function forgetUpdates() {
  lastUtterances.clear();
  receivedLive.clear();
}

export function showRow(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  receivedLive.add(template.content.firstElementChild.id);
  place(template.content.firstElementChild);
}

export function showLastUtterance(call, text) {
  lastUtterances.set(call, text);
  byId(`call-${call}`)?.querySelector(".utterance").replaceChildren(text);
}

function place(row) {
  const earlier = byId(row.id);
  if (earlier?.querySelector("[open]")) row.querySelector("details").open = true;
  if (earlier?.isEqualNode(row)) return;
  const next = [...timeline.children].find((each) => +each.dataset.at > +row.dataset.at);
  if (earlier) earlier.replaceWith(row);
  else timeline.insertBefore(row, next ?? null);
  followEnd();
}

function followEnd() {
  if (followsEnd) timeline.scrollTop = timeline.scrollHeight;
}

function tick() {
  for (const clock of document.querySelectorAll("[data-since]")) {
    const seconds = Math.max(0, Math.floor(Date.now() / 1000 + serverAheadS - clock.dataset.since));
    clock.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  }
}

tick();
setInterval(tick, 1000);
new ResizeObserver(followEnd).observe(timeline);
let scrolledTo = 0;
timeline.onscroll = () => {
  const isAtEnd = timeline.scrollHeight - timeline.scrollTop - timeline.clientHeight < 40;
  followsEnd = isAtEnd || (followsEnd && timeline.scrollTop >= scrolledTo);
  scrolledTo = timeline.scrollTop;
};
