// The page's one socket. Each message is dispatched as an event of its type, with the message as
// its `detail`; so are "open", "close" and "audio".

const REFUSED = 4403;
const RETRY_MS = 1500;
const SILENT_FOR_MS = 15000; // the server sends its status every few seconds

class DeskSocket extends EventTarget {
  #socket;
  #watchdog;

  constructor() {
    super();
    this.#connect();
  }

  get isOpen() {
    return this.#socket.readyState === WebSocket.OPEN;
  }

  on(type, listener) {
    this.addEventListener(type, ({ detail }) => listener(detail));
  }

  send(type, fields = {}) {
    this.sendFrame(JSON.stringify({ type, ...fields }));
  }

  sendFrame(frame) {
    if (this.isOpen) this.#socket.send(frame);
  }

  #connect() {
    const origin = location.origin.replace("http", "ws");
    this.#socket = new WebSocket(`${origin}/desk/socket/?language=${document.documentElement.lang}`);
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onopen = () => this.#emit("open");
    this.#socket.onclose = ({ code }) => (code === REFUSED ? this.#reload() : this.#retry());
    this.#socket.onmessage = ({ data }) => {
      if (typeof data !== "string") return this.#emit("audio", data);
      const message = JSON.parse(data);
      if (message.type === "status") this.#answerHeartbeat();
      this.#emit(message.type, message);
    };
  }

  // Answering the server needs no timer, which a tab in the background would have slowed.
  #answerHeartbeat() {
    this.send("here");
    clearTimeout(this.#watchdog);
    this.#watchdog = setTimeout(() => this.#retry(), SILENT_FOR_MS);
  }

  #reload() {
    this.#emit("close");
    location.reload();
  }

  #retry() {
    clearTimeout(this.#watchdog);
    this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
    this.#emit("close");
    setTimeout(() => this.#connect(), RETRY_MS);
  }

  #emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}

export const socket = new DeskSocket();
