// Ties a past call's recording to its timeline.

const audio = document.querySelector("audio");
// A caller's turn is timestamped after it is spoken, so playback starts a little earlier.
const LEAD_IN_S = 2;

if (audio) {
  const bubbles = [...document.querySelectorAll(".bubble:has(.seek)")];
  const start = (bubble) =>
    Math.max(0, bubble.dataset.at - audio.dataset.at - (bubble.matches(".caller") ? LEAD_IN_S : 0));
  for (const bubble of bubbles) {
    bubble.querySelector(".seek").onclick = () => {
      audio.currentTime = start(bubble);
      audio.play();
    };
  }
  audio.ontimeupdate = () => {
    const current = bubbles.findLast((bubble) => start(bubble) <= audio.currentTime);
    for (const bubble of bubbles) bubble.classList.toggle("playing", bubble === current);
  };
}
