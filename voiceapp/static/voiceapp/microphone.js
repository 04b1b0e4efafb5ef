import { Meter, SAMPLE_RATE } from "./audio.js";

const FRAME_SAMPLES = SAMPLE_RATE / 50;

/** Hands 20 ms frames to a callback. While `muted` they are silence, so that a turn still ends. */
export class Microphone {
  muted = false;
  /** Called if the device is unplugged or the permission withdrawn. */
  onlost = () => {};
  #meter;

  /** Rejects with a DOMException whose name says why, such as NotAllowedError. */
  static async open(context, onFrame) {
    if (!navigator.mediaDevices) throw new DOMException("The page is not secure.", "SecurityError");
    const stream = await navigator.mediaDevices.getUserMedia({
      audio: { channelCount: 1, echoCancellation: true, noiseSuppression: true, autoGainControl: true },
    });
    const microphone = new Microphone(context, stream);
    try {
      await microphone.#capture(onFrame);
    } catch (error) {
      microphone.close();
      throw error;
    }
    return microphone;
  }

  constructor(context, stream) {
    this.stream = stream;
    stream.getAudioTracks()[0].onended = () => this.onlost();
    try {
      this.source = context.createMediaStreamSource(stream);
    } catch {
      // Firefox may refuse a context whose rate is not the device's.
      this.ownContext = new AudioContext();
      this.source = this.ownContext.createMediaStreamSource(stream);
    }
  }

  get level() {
    return this.muted ? 0 : this.#meter.level;
  }

  close() {
    for (const track of this.stream.getTracks()) track.stop();
    this.source.disconnect();
    this.worklet?.port.close();
    this.ownContext?.close();
  }

  async #capture(onFrame) {
    const { context } = this.source;
    await context.audioWorklet.addModule(new URL("capture.js", import.meta.url));
    this.worklet = new AudioWorkletNode(context, "capture", {
      channelCount: 1,
      channelCountMode: "explicit",
      processorOptions: { rate: SAMPLE_RATE, frameSamples: FRAME_SAMPLES },
    });
    this.worklet.port.onmessage = ({ data }) =>
      onFrame(this.muted ? new ArrayBuffer(data.byteLength) : data);
    this.#meter = new Meter(context);
    // The worklet puts out silence, but runs only if it leads to the loudspeaker.
    this.source.connect(this.#meter).connect(this.worklet).connect(context.destination);
  }
}
