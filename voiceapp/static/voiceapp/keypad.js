// The keypad, which also takes the keyboard's keys while it is open.

export class Keypad {
  constructor({ pad, display, toggle }, onKey) {
    Object.assign(this, { pad, display, toggle });
    toggle.onclick = () => {
      if (display.value) onKey("*"); // digits that go out of sight must not be sent
      this.show(pad.hidden);
    };
    for (const button of pad.querySelectorAll("button")) {
      button.onclick = () => {
        onKey(button.value);
        display.value = this.#after(button.value);
      };
    }
    addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
      if (pad.hidden || pad.inert || ctrlKey || metaKey) return;
      pad.querySelector(`[value="${CSS.escape(key.toLowerCase())}"]`)?.click();
    });
  }

  show(shown) {
    this.pad.hidden = !shown;
    this.toggle.ariaPressed = String(shown);
    this.clear();
  }

  clear() {
    this.display.value = "";
  }

  #after(key) {
    if (key === "backspace") return this.display.value.slice(0, -1);
    return "*#".includes(key) ? "" : this.display.value + key;
  }
}
