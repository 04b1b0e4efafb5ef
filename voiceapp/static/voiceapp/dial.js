// Asks for a call, and keeps it and any half-typed message for the next page.
// In the widget, the shop's page does both.

import { COME_BACK_WITHIN_MS, CONNECT_WITHIN_MS } from "./line.js";

const IN_WIDGET = parent !== window;
const KEPT = "voiceapp-call";

/** Answers { socket_url }, { error }, or {} if nothing could be reached in time. */
export async function dial(request) {
  // If the shop's page asks, the server sees its origin, and we never hold its token.
  const asked = IN_WIDGET ? askShop({ type: "dial", request }) : post(request).catch(() => ({}));
  const answer = await Promise.race([asked, new Promise((resolve) => setTimeout(resolve, CONNECT_WITHIN_MS, {}))]);
  if (answer.warning) console.warn(`voiceapp: ${answer.warning}`);
  return answer;
}

/** Only as the page is left: a tab that is duplicated during a call must not inherit it. */
export function keep({ call, draft }, owner) {
  if (!IN_WIDGET && (call || draft)) storage()?.setItem(KEPT, JSON.stringify({ call, draft, owner, at: Date.now() }));
}

/** The `call` and `draft` that the last page kept, if they are this owner's and are recent. */
export async function takeKept(owner) {
  if (IN_WIDGET) return askShop({ type: "kept" });
  const kept = JSON.parse(storage()?.getItem(KEPT) ?? null);
  storage()?.removeItem(KEPT);
  return kept?.owner === owner && Date.now() - kept.at < COME_BACK_WITHIN_MS ? kept : {};
}

export function tellShop(message, ports = []) {
  // Any parent will do: the page's policy lets only the agent's listed sites frame it.
  if (IN_WIDGET) parent.postMessage(message, "*", ports);
}

function askShop(message) {
  const { port1, port2 } = new MessageChannel();
  tellShop(message, [port2]);
  return new Promise((resolve) => (port1.onmessage = ({ data }) => resolve(data)));
}

async function post(request) {
  const response = await fetch("/api/calls/", {
    method: "POST",
    headers: { "Content-Type": "application/json", "Accept-Language": document.documentElement.lang },
    body: JSON.stringify(request),
  });
  return response.json();
}

function storage() {
  try {
    return sessionStorage;
  } catch {
    return null; // the browser is set to block it
  }
}
