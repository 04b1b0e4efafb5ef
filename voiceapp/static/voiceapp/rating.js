// The one-tap rating, which the call page shows once a call has ended.

const words = document.getElementById("rating-words");
const buttons = document.querySelectorAll("#rating button");
let address = null;
let sent = Promise.resolve(); // taps go one at a time, so that the last one stands

/** A call has begun, which is to be rated at this address. */
export function prepareRating(url) {
  address = url;
  show("ask");
}

function show(message, chosen) {
  words.textContent = words.dataset[message];
  for (const button of buttons) button.ariaPressed = String(button === chosen);
}

async function send(url, button) {
  const response = await fetch(url, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ good: button.value === "good" }),
    keepalive: true, // many close the page at once
    signal: AbortSignal.timeout(10_000),
  }).catch(() => null);
  if (url !== address) return;
  if (response?.ok) show("thanks", button);
  else show("failed");
}

for (const button of buttons) {
  button.onclick = () => (sent = sent.then(send.bind(null, address, button)));
}
