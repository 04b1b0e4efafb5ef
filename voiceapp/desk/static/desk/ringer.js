// Two soft notes every few seconds, and a notification if the desk is not in front.

const EVERY_MS = 3000;
let context, timer, notification;

function chime() {
  context ??= new AudioContext();
  context.resume();
  if (context.state !== "running") return; // until the page has been clicked
  [660, 880].forEach((frequency, index) => {
    const at = context.currentTime + 0.18 * index;
    const note = new OscillatorNode(context, { frequency });
    const volume = new GainNode(context);
    volume.gain.setValueAtTime(0.15, at).exponentialRampToValueAtTime(0.001, at + 0.6);
    note.connect(volume).connect(context.destination);
    note.start(at);
    note.stop(at + 0.6);
  });
}

/** Ring for this caller or, given none, stop. */
export function ring(caller) {
  if (!caller) {
    timer = clearInterval(timer);
    notification?.close();
  } else if (!timer) {
    chime();
    timer = setInterval(chime, EVERY_MS);
    if (!document.hasFocus() && window.Notification?.permission === "granted") {
      notification = new Notification(document.querySelector("#ringing strong").textContent, { tag: "ringing" });
      notification.onclick = () => focus();
    }
  }
}
