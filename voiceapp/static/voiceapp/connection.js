// One call's line and sound. It knows nothing of the page.

import { Line } from "./line.js";
import { Microphone } from "./microphone.js";
import { Player } from "./player.js";

const SOUND_STARTS_WITHIN_MS = 1500;
const LAST_MESSAGES = ["end", "unreachable", "dropped"];

export class Connection {
  microphone = null;
  usesMicrophone = false; // it is open, or has been asked for
  #closed = false;
  #missedSound = false;

  /** `onMessage` gets the line's messages, and `sound`, which says if the browser holds it back. */
  constructor(context, onMessage) {
    this.context = context;
    this.onMessage = onMessage;
    this.player = new Player(context);
    this.line = new Line(
      (message) => this.#receive(message),
      (frame) => this.#play(frame),
    );
    context.onstatechange = () => this.#checkSound();
    setTimeout(() => this.#checkSound(), SOUND_STARTS_WITHIN_MS);
  }

  async openMicrophone() {
    this.usesMicrophone = true;
    const microphone = await Microphone.open(this.context, (frame) => this.line.sendAudio(frame));
    if (this.#closed || this.microphone) return microphone.close();
    this.microphone = microphone;
    this.context.resume(); // a page that is listening may play without a click
  }

  closeMicrophone() {
    this.microphone?.close();
    this.microphone = null;
    this.usesMicrophone = false;
  }

  send(message) {
    this.line.send(message);
  }

  hangUp() {
    this.line.hangUp();
    this.#receive({ type: "end" });
  }

  /** Without hanging up, so that another page can take up the call. */
  close() {
    if (this.#closed) return;
    this.#closed = true;
    this.closeMicrophone();
    this.line.close();
    this.context.close();
  }

  #play(frame) {
    this.#missedSound ||= this.context.state !== "running";
    if (!this.#missedSound) this.player.play(frame);
  }

  #checkSound() {
    if (this.#closed) return;
    const blocked = this.context.state !== "running";
    if (this.#missedSound && !blocked) {
      this.#missedSound = false;
      this.send({ type: "replay" });
    }
    this.onMessage({ type: "sound", blocked });
  }

  #receive(message) {
    if (this.#closed) return;
    if (message.type === "mark" && !this.#missedSound) this.player.mark(() => this.send(message));
    if (["clear", "away"].includes(message.type)) this.player.clear();
    if (LAST_MESSAGES.includes(message.type)) this.close();
    this.onMessage(message);
  }
}
