// One call's socket and sound. It knows nothing of the page.

import { Microphone } from "./microphone.js";
import { Player } from "./player.js";

// Ten seconds of audio: past that the network has stalled, though it may never say so.
const MOST_UNSENT_BYTES = 480_000;

export class Connection {
  microphone = null;
  #socket = null;
  #unsent = [];
  #closed = false;

  /** `onMessage` gets the server's messages; the last is `end`, or our own `dropped`. */
  constructor(context, onMessage) {
    this.context = context;
    this.player = new Player(context);
    this.onMessage = onMessage;
  }

  async openMicrophone() {
    const microphone = await Microphone.open(this.context, (frame) => this.#sendAudio(frame));
    if (this.#closed || this.microphone) microphone.close();
    else this.microphone = microphone;
  }

  closeMicrophone() {
    this.microphone?.close();
    this.microphone = null;
  }

  connect(url) {
    if (this.#closed) return;
    const socket = (this.#socket = new WebSocket(url));
    socket.binaryType = "arraybuffer";
    socket.onopen = () => this.#unsent.splice(0).forEach((message) => this.send(message));
    socket.onclose = () => this.#end({ type: "dropped" });
    socket.onmessage = ({ data }) => {
      if (typeof data === "string") this.#receive(JSON.parse(data));
      else this.player.play(data);
    };
  }

  send(message) {
    if (this.#isOpen) this.#socket.send(JSON.stringify(message));
    else this.#unsent.push(message);
  }

  hangUp() {
    this.send({ type: "hang_up" });
    this.#end({ type: "end" });
  }

  get #isOpen() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  #sendAudio(frame) {
    if (!this.#isOpen) return;
    if (this.#socket.bufferedAmount > MOST_UNSENT_BYTES) this.#end({ type: "dropped" });
    else this.#socket.send(frame);
  }

  #receive(message) {
    if (message.type === "mark") this.player.mark(() => this.send(message));
    else if (message.type === "clear") this.player.clear();
    else if (message.type === "end") this.#end(message);
    else this.onMessage(message);
  }

  #end(message) {
    if (this.#closed) return;
    this.#closed = true;
    this.closeMicrophone();
    this.#socket?.close();
    this.context.close();
    this.onMessage(message);
  }
}
