// The operator's audio: playback of the call, and the microphone.

import { openAudio } from "../voiceapp/audio.js";
import { Microphone } from "../voiceapp/microphone.js";
import { Player } from "../voiceapp/player.js";
import { socket } from "./socket.js";

const AGENT = 1; // a frame's first byte says whose it is: the caller's, the agent's or an operator's
let context, microphone;
let players = [];

socket.on("audio", (frame) => players[new Uint8Array(frame)[0]]?.play(frame.slice(1)));
socket.on("cleared", () => players[AGENT]?.clear());

/** Call it from a click: browsers allow no audio before one. */
export async function enable() {
  if (context) return context.resume();
  context = openAudio();
  players = [0, 1, 2].map(() => new Player(context));
}

export function silence() {
  for (const player of players) player.clear();
}

export function isSpeaking() {
  return Boolean(microphone);
}

/** Rejects if there is no microphone, or no permission to use it. */
export async function startSpeaking(onLost) {
  const opened = await Microphone.open(context, (frame) => socket.sendFrame(frame));
  stopSpeaking();
  microphone = opened;
  microphone.onlost = onLost;
}

export function stopSpeaking() {
  microphone?.close();
  microphone = null;
}
