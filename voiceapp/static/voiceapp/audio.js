// What the microphone and the player share: the socket's audio is 24 kHz mono PCM16.

export const SAMPLE_RATE = 24000;

/** Call it from a click: browsers keep a page silent until then. */
export function openAudio() {
  const context = new AudioContext({ sampleRate: SAMPLE_RATE, latencyHint: "interactive" });
  context.resume();
  return context;
}

/** How loud the audio passing through a node is now, from 0 to 1. */
export class Meter extends AnalyserNode {
  #samples = new Float32Array(512);

  constructor(context) {
    super(context, { fftSize: 512 });
  }

  get level() {
    this.getFloatTimeDomainData(this.#samples);
    return Math.min(1, (5 * Math.hypot(...this.#samples)) / Math.sqrt(this.#samples.length));
  }
}
