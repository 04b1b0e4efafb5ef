// Asks for a call. Each way answers { socket_url }, { error }, or {} if nothing could be reached.

export async function dial(request) {
  try {
    const response = await fetch("/api/calls/", {
      method: "POST",
      headers: { "Content-Type": "application/json", "Accept-Language": document.documentElement.lang },
      body: JSON.stringify(request),
    });
    return await response.json();
  } catch {
    return {};
  }
}

/** In the widget the shop's page asks, so the server sees its origin and we never hold its token. */
export function dialThroughShop(request) {
  const { port1, port2 } = new MessageChannel();
  tellShop({ type: "dial", request }, [port2]);
  return new Promise((resolve) => (port1.onmessage = ({ data }) => resolve(data)));
}

export function tellShop(message, ports = []) {
  // Any parent will do: the page's policy lets only the agent's listed sites frame it.
  if (parent !== window) parent.postMessage(message, "*", ports);
}
