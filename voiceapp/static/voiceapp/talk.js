// The microphone's controls: mute, and push-to-talk for loudspeakers and noisy places.

// People let go as they say the last syllable.
const RELEASE_MS = 250;

export class TalkControls {
  #muted = false;
  #held = false;
  #release;

  /** `microphone` gives the open microphone, if there is one; `open` asks for it. */
  constructor({ mute, mode, hold }, { microphone, open, onChange }) {
    Object.assign(this, { mute, mode, hold, microphone, onChange });
    mute.onclick = () => {
      this.#set({ muted: Boolean(microphone()) && !this.#muted });
      if (!microphone()) open();
    };
    mode.onclick = () => {
      mode.ariaPressed = String(!this.#pushToTalk);
      this.#set(this.#pushToTalk ? { muted: false } : {});
      if (this.#pushToTalk) hold.focus();
    };
    hold.onpointerdown = ({ pointerId }) => {
      hold.setPointerCapture(pointerId);
      this.#press();
    };
    hold.onkeydown = ({ key }) => void ([" ", "Enter"].includes(key) && this.#press());
    hold.onpointerup = hold.onpointercancel = hold.onkeyup = hold.onblur = () => {
      clearTimeout(this.#release);
      this.#release = setTimeout(() => this.#set({ held: false }), RELEASE_MS);
    };
    hold.oncontextmenu = (event) => event.preventDefault(); // a long press, on a phone
  }

  get choices() {
    return { muted: this.#muted, pushToTalk: this.#pushToTalk };
  }

  set choices({ muted, pushToTalk = this.#pushToTalk }) {
    this.mode.ariaPressed = String(pushToTalk);
    this.#set({ muted, held: false });
  }

  /** To be called when a microphone may have come or gone. */
  refresh() {
    this.#set({});
  }

  get #pushToTalk() {
    return this.mode.ariaPressed === "true";
  }

  #press() {
    clearTimeout(this.#release);
    this.#set({ muted: false, held: true });
  }

  #set({ muted = this.#muted, held = this.#held }) {
    [this.#muted, this.#held] = [muted, held];
    const microphone = this.microphone();
    if (microphone) microphone.muted = muted || (this.#pushToTalk && !held);
    const off = muted || !microphone;
    this.mute.textContent = this.mute.dataset[!microphone ? "open" : muted ? "unmute" : "mute"];
    this.mute.dataset.icon = off ? "mic_off" : "mic";
    this.mode.disabled = !microphone;
    this.hold.hidden = !(microphone && this.#pushToTalk);
    this.hold.ariaPressed = String(held);
    this.onChange();
  }
}
