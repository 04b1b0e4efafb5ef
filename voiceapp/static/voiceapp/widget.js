// Puts a call button on a shop's site. It opens our call page in a frame, so that neither side's
// styles or scripts touch the other's.
//
//   <script src="https://voice.shop.example/widget.js" data-identity="TOKEN" async></script>

(() => {
  const LOADS_WITHIN_MS = 15_000;
  const SPEAKS_WITHIN_MS = 2000;
  const COME_BACK_WITHIN_MS = 30_000;
  const KEPT = "voiceapp-widget-call";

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
    p { max-width: min(320px, 100vw - 64px); margin: 0; padding: 12px 16px; border-radius: 12px; background: #fff; color: #171b26; }
    svg { width: 20px; fill: none; stroke: currentColor; stroke-width: 2.4; stroke-linecap: round; }
    @media (max-width: 400px), (max-height: 640px) {
      :host { right: 8px; bottom: 8px; gap: 8px; }
      button[aria-expanded="true"] { height: 44px; }
      iframe { width: min(384px, 100vw - 16px); height: min(640px, 100dvh - 68px); }
    }
    @media (max-height: 480px) and (min-width: 560px) {
      :host { grid-auto-flow: column; align-items: end; }
      iframe { width: min(560px, 100vw - 160px); height: calc(100dvh - 16px); }
    }`;

  const host = document.createElement("voiceapp-widget");
  const root = host.attachShadow({ mode: "open" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLE);
  root.adoptedStyleSheets = [sheet];
  root.innerHTML = `<button type="button" aria-expanded="false">
    <svg viewBox="0 0 20 20" aria-hidden="true"><path d="M2 8v4M7 3v14M12.5 6v8M18 8.5v3"/></svg><span></span>
  </button>`;
  const button = root.querySelector("button");
  let panel = null; // the frame, or the notice that stands in for one that failed
  let failing; // a timer, until the frame speaks
  let live = false;
  let call = null; // what the frame needs to take up its call on the next page
  let kept = null; // the same, from the last page
  let caller = ""; // the customer for whom it was dialled
  let draft = ""; // a message that is half typed

  function show(open) {
    if (panel) panel.hidden = !open;
    if (!open && panel?.role === "alert") setPanel(null); // so the next click tries again
    button.ariaExpanded = String(open);
    button.classList.toggle("live", live && !open);
    button.lastElementChild.textContent = open ? words.hide : live ? words.live : words.call;
  }

  function setPanel(element) {
    clearTimeout(failing);
    panel?.remove();
    panel = element;
    if (panel) root.prepend(panel);
  }

  function loadFrame({ focus }) {
    const query = new URLSearchParams({ agent: script.dataset.agent ?? "", language });
    const frame = Object.assign(document.createElement("iframe"), {
      src: `${server}/embed/?${query}`,
      title: words.call,
      allow: "microphone; autoplay",
      onload() {
        if (focus) frame.focus();
        if (!failing) return;
        // A frame that failed, or that the browser refused, loads too, but never speaks.
        clearTimeout(failing);
        failing = setTimeout(async () => fail(frame, await isServerUp()), SPEAKS_WITHIN_MS);
      },
    });
    setPanel(frame);
    failing = setTimeout(fail, LOADS_WITHIN_MS, frame, false);
  }

  function isServerUp() {
    const request = { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout(LOADS_WITHIN_MS) };
    return fetch(script.src, request).then(({ ok }) => ok, () => false);
  }

  function fail(frame, isUp) {
    if (frame !== panel || !failing) return;
    if (isUp) console.error(`voiceapp: check data-agent, and that the agent's sites include ${location.origin}.`);
    const textContent = isUp ? words.refused : words.unreachable;
    setPanel(Object.assign(document.createElement("p"), { textContent, role: "alert" }));
    live = false;
    kept = null;
    show(true);
  }

  async function dial(request) {
    caller = customer();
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

  /** The email in the page's token, which may be signed anew for each page. */
  function customer() {
    try {
      const claims = script.dataset.identity.split(".")[1].replaceAll("-", "+").replaceAll("_", "/");
      return JSON.parse(atob(claims)).email.toLowerCase();
    } catch {
      return "";
    }
  }

  /** A call stays with whoever it was dialled for. */
  function tellOfSigningIn() {
    if (call && !caller && customer()) panel.contentWindow?.postMessage({ type: "signed-in" }, server);
  }

  function leave() {
    const open = !panel?.hidden;
    const left = { call: call ?? kept, draft, caller: live ? caller : customer(), open, at: Date.now() };
    if (left.call || draft) sessionStorage.setItem(KEPT, JSON.stringify(left));
    // A page that the Back button restores starts afresh, like any other.
    setPanel(null);
    call = kept = null;
    draft = "";
    live = false;
    show(false);
  }

  function takeStored() {
    try {
      const stored = sessionStorage.getItem(KEPT);
      sessionStorage.removeItem(KEPT);
      return JSON.parse(stored);
    } catch {
      return null; // the browser is set to block it
    }
  }

  function comeBack() {
    const last = takeStored();
    if (!last || Date.now() - last.at > COME_BACK_WITHIN_MS) return;
    if (last.caller && last.caller !== customer()) return; // they have signed out
    [kept, draft, caller, live] = [last.call, last.draft, last.caller, Boolean(last.call)];
    loadFrame({ focus: false });
    show(last.open);
  }

  function start() {
    document.body.append(host);
    comeBack();
  }

  addEventListener("message", async ({ origin, source, data, ports }) => {
    if (origin !== server || source !== panel?.contentWindow) return;
    failing = clearTimeout(failing);
    if (data.type === "dial") return ports[0].postMessage(await dial(data.request));
    if (data.type === "kept") ports[0].postMessage({ call: kept, draft });
    if (data.type === "draft") draft = data.draft;
    if (data.type === "state" && (data.call || !kept)) [live, call, kept] = [data.live, data.call, null];
    if (data.type === "state") tellOfSigningIn();
    if (data.type === "close") button.focus();
    show(data.type === "open" || (data.type !== "close" && !panel.hidden));
  });
  new MutationObserver(tellOfSigningIn).observe(script, { attributeFilter: ["data-identity"] });
  addEventListener("pagehide", leave);
  addEventListener("pageshow", ({ persisted }) => persisted && comeBack());
  button.onclick = () => {
    if (!panel) loadFrame({ focus: true });
    show(button.ariaExpanded !== "true");
  };
  show(false);
  if (document.body) start();
  else addEventListener("DOMContentLoaded", start);
})();
