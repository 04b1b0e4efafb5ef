// One call's socket. It notices a drop, and takes the call up again on a new one.

export const CONNECT_WITHIN_MS = 15_000;
export const COME_BACK_WITHIN_MS = 30_000;
const PING_EVERY_MS = 2000;
// Pings are counted, not timed: a tab that was asleep has missed none.
const MOST_UNANSWERED_PINGS = 3;
// Ten seconds of audio: past that the network has stalled, though it may never say so.
const MOST_UNSENT_BYTES = 480_000;
const RETRY_AFTER_MS = 400;
const FINAL_CLOSE_CODES = [4403, 4429];

export class Line {
  /** Where the call can be taken up again, once. */
  address = null;
  #socket = null;
  #unsent = [{ type: "resumable" }]; // until the first socket opens
  #isAway = false;
  #unanswered = 0;
  #pinging;
  #retrying;
  #givingUp;

  /**
   * `onMessage` gets the server's messages, and our own: `away` and `back` around a drop, and
   * `unreachable` or `dropped` when there is no more hope.
   */
  constructor(onMessage, onAudio) {
    Object.assign(this, { onMessage, onAudio });
  }

  connect(url) {
    this.#givingUp = setTimeout(() => this.#giveUp("unreachable"), CONNECT_WITHIN_MS);
    this.#open(url);
  }

  resume(address) {
    this.address = address;
    this.#unsent = [];
    this.#lose(0);
  }

  send(message) {
    if (this.#isOpen) this.#socket.send(JSON.stringify(message));
    else if (!this.address) this.#unsent.push(message);
  }

  sendAudio(frame) {
    if (!this.#isOpen) return;
    if (this.#socket.bufferedAmount > MOST_UNSENT_BYTES) this.#lose();
    else this.#socket.send(frame);
  }

  /** During a drop too, or the server would keep the call for us. */
  hangUp() {
    const socket = this.#socket ?? (this.address && new WebSocket(this.address));
    this.#detach();
    this.close();
    if (!socket) return;
    socket.onopen = () => {
      socket.send(JSON.stringify({ type: "hang_up" }));
      socket.close();
    };
    if (socket.readyState === WebSocket.OPEN) socket.onopen();
  }

  close() {
    clearTimeout(this.#givingUp);
    this.#detach()?.close();
  }

  get #isOpen() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  #open(url) {
    const socket = (this.#socket = new WebSocket(url));
    socket.binaryType = "arraybuffer";
    socket.onopen = () => this.#unsent.splice(0).forEach((message) => this.send(message));
    socket.onclose = ({ code }) => (FINAL_CLOSE_CODES.includes(code) ? this.#giveUp("dropped") : this.#lose());
    socket.onmessage = ({ data }) => {
      this.#unanswered = 0;
      if (typeof data === "string") this.#receive(JSON.parse(data));
      else this.onAudio(data);
    };
    this.#unanswered = 0;
    this.#pinging = setInterval(() => this.address && this.#ping(), PING_EVERY_MS);
  }

  #ping() {
    if (this.#unanswered++ < MOST_UNANSWERED_PINGS) this.send({ type: "ping" });
    else this.#lose();
  }

  #receive(message) {
    if (message.type === "error" && this.#isAway) return; // the close code says what to do
    if (message.type === "resume") {
      this.address = new URL(message.path, this.#socket.url).href;
      clearTimeout(this.#givingUp);
      if (this.#isAway) message = { type: "back" };
      this.#isAway = false;
    }
    this.onMessage(message);
  }

  #lose(retryAfterMs = RETRY_AFTER_MS) {
    if (!this.address) return this.#giveUp("unreachable");
    this.#detach()?.close();
    this.#retrying = setTimeout(() => this.#open(this.address), retryAfterMs);
    if (this.#isAway) return;
    this.#isAway = true;
    this.#givingUp = setTimeout(() => this.#giveUp("dropped"), COME_BACK_WITHIN_MS);
    this.onMessage({ type: "away" });
  }

  #giveUp(type) {
    this.close();
    this.onMessage({ type });
  }

  #detach() {
    const socket = this.#socket;
    clearInterval(this.#pinging);
    clearTimeout(this.#retrying);
    if (socket) socket.onopen = socket.onclose = socket.onmessage = null;
    this.#socket = null;
    return socket;
  }
}
