// Runs on the audio thread: turns the microphone's samples into frames of PCM16.

class Capture extends AudioWorkletProcessor {
  #sum = 0;
  #weight = 0;
  #filled = 0;

  constructor({ processorOptions: { rate, frameSamples } }) {
    super();
    this.step = sampleRate / rate;
    this.frame = new Int16Array(frameSamples);
  }

  process([[samples = new Float32Array(128)]]) {
    // Each sample out is the mean of those that it spans, which is one when the rates agree.
    for (const sample of samples) {
      for (let left = 1; left > 0; ) {
        const share = Math.min(left, this.step - this.#weight);
        this.#sum += sample * share;
        this.#weight += share;
        left -= share;
        if (this.#weight >= this.step - 1e-9) this.#emit();
      }
    }
    return true;
  }

  #emit() {
    this.frame[this.#filled++] = 32767 * Math.max(-1, Math.min(1, this.#sum / this.step));
    this.#sum = this.#weight = 0;
    if (this.#filled === this.frame.length) {
      this.port.postMessage(this.frame.buffer);
      this.#filled = 0;
    }
  }
}

registerProcessor("capture", Capture);
