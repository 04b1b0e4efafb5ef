import { Meter, SAMPLE_RATE } from "./audio.js";

// Playback starts this far ahead, so that a frame a little late leaves no gap.
const HEAD_START_S = 0.04;

/** Plays frames of PCM16 end to end. */
export class Player {
  #context;
  #meter;
  #waiting = []; // of { source, marks }, in playing order
  #nextSample = 0;

  constructor(context) {
    this.#context = context;
    this.#meter = new Meter(context);
    this.#meter.connect(context.destination);
  }

  get level() {
    return this.#meter.level;
  }

  play(frame) {
    const samples = Float32Array.from(new Int16Array(frame), (sample) => sample / 32768);
    if (!samples.length) return;
    const buffer = new AudioBuffer({ length: samples.length, sampleRate: SAMPLE_RATE });
    buffer.copyToChannel(samples, 0);

    const entry = { source: new AudioBufferSourceNode(this.#context, { buffer }), marks: [] };
    entry.source.onended = () => {
      this.#waiting.splice(this.#waiting.indexOf(entry), 1);
      for (const mark of entry.marks) mark();
    };
    this.#waiting.push(entry);

    // Counted in whole samples: a start between two would click.
    const now = this.#context.currentTime * SAMPLE_RATE;
    if (this.#nextSample <= now) this.#nextSample = Math.ceil(now + HEAD_START_S * SAMPLE_RATE);
    entry.source.connect(this.#meter);
    entry.source.start(this.#nextSample / SAMPLE_RATE);
    this.#nextSample += samples.length;
  }

  /** Call back once all that has been handed over so far has played. */
  mark(callback) {
    const last = this.#waiting.at(-1);
    if (last) last.marks.push(callback);
    else callback();
  }

  /** Fall silent at once. The waiting marks are dropped, as their audio was never heard. */
  clear() {
    for (const { source } of this.#waiting.splice(0)) {
      source.onended = null;
      source.stop();
    }
    this.#nextSample = 0;
  }
}
