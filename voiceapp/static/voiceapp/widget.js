// Puts a call button on a shop's site. It opens our call page in a frame, so that neither side's
// styles or scripts touch the other's.
//
//   <script src="https://voice.shop.example/widget.js" data-identity="TOKEN" async></script>

(() => {
  const script = document.currentScript;
  const server = new URL(script.src).origin;
  const language = (script.dataset.language || document.documentElement.lang || navigator.language)
    .slice(0, 2)
    .toLowerCase();
  const labels = LABELS; // the server fills these in, in the order of settings.LANGUAGES
  const words = labels[language] ?? Object.values(labels)[0];

  const STYLE = `
    :host { all: initial; position: fixed; right: 16px; bottom: 16px; z-index: 2147483000;
      display: grid; justify-items: end; gap: 12px; font: 500 15px/1.4 system-ui, sans-serif; }
    [hidden] { display: none; }
    button { display: flex; align-items: center; gap: 8px; height: 52px; padding: 0 22px 0 18px; border: 0;
      border-radius: 26px; background: var(--voiceapp-colour, #4f46e5); color: #fff; font: inherit; cursor: pointer; }
    button:hover { filter: brightness(1.1); }
    button:focus-visible { outline: 2px solid #fff; box-shadow: 0 0 0 4px #171b26; }
    button.live { background: #0b7350; }
    button, iframe, p { box-shadow: 0 10px 36px -6px #171b2659, 0 0 0 1px #171b2614; }
    iframe { width: min(384px, 100vw - 32px); height: min(640px, 100dvh - 96px); border: 0;
      border-radius: 20px; background: Canvas; color-scheme: light dark; }
    p { margin: 0; padding: 12px 16px; border-radius: 12px; background: #fff; color: #171b26; }
    svg { width: 20px; fill: none; stroke: currentColor; stroke-width: 2.4; stroke-linecap: round; }`;

  const host = document.createElement("voiceapp-widget");
  const root = host.attachShadow({ mode: "open" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLE);
  root.adoptedStyleSheets = [sheet];
  root.innerHTML = `<button type="button" aria-expanded="false">
    <svg viewBox="0 0 20 20" aria-hidden="true"><path d="M2 8v4M7 3v14M12.5 6v8M18 8.5v3"/></svg><span></span>
  </button>`;
  const button = root.querySelector("button");
  let panel = null;
  let ready = false;
  let live = false;

  function show(open) {
    if (open && !panel) root.prepend((panel = frame()));
    if (panel) panel.hidden = !open;
    button.ariaExpanded = String(open);
    button.classList.toggle("live", live && !open);
    button.lastElementChild.textContent = open ? words.hide : live ? words.live : words.call;
  }

  function frame() {
    const query = new URLSearchParams({ agent: script.dataset.agent ?? "", language });
    return Object.assign(document.createElement("iframe"), {
      src: `${server}/embed/?${query}`,
      title: words.call,
      allow: "microphone; autoplay",
      onload() {
        this.focus();
        // A frame that the browser refused loads too, but never speaks.
        setTimeout(() => ready || refuse(), 2000);
      },
    });
  }

  function refuse() {
    console.error(`voiceapp: check data-agent, and that the agent's sites include ${location.origin}.`);
    const notice = Object.assign(document.createElement("p"), { textContent: words.refused, role: "alert" });
    notice.hidden = panel.hidden;
    panel.replaceWith(notice);
    panel = notice;
  }

  async function dial(request) {
    try {
      const response = await fetch(`${server}/api/calls/`, {
        method: "POST",
        headers: { "Content-Type": "application/json", "Accept-Language": language },
        // Read now, so that a page left open can put a fresh token there.
        body: JSON.stringify({ ...request, identity: script.dataset.identity || undefined }),
      });
      return await response.json();
    } catch {
      return {};
    }
  }

  addEventListener("message", async ({ origin, source, data, ports }) => {
    if (origin !== server || source !== panel?.contentWindow) return;
    ready = true;
    if (data.type === "dial") ports[0].postMessage(await dial(data.request));
    if (data.type === "state") live = data.live;
    if (data.type === "close") button.focus();
    show(data.type !== "close" && !panel.hidden);
  });
  button.onclick = () => show(button.ariaExpanded !== "true");
  show(false);
  if (document.body) document.body.append(host);
  else addEventListener("DOMContentLoaded", () => document.body.append(host));
})();
