// Ties a past call's recording to its timeline.

const audio = document.querySelector("audio");
// A line is stamped when it has been heard, so playback starts a little before.
const LEAD_IN_S = 2;

if (audio) {
  const lines = [...document.querySelectorAll(".bubble:has(.seek)")];
  const start = (line) =>
    Math.max(0, line.dataset.at - audio.dataset.at - (line.matches(".caller") ? LEAD_IN_S : 0));
  for (const line of lines) {
    line.querySelector(".seek").onclick = () => {
      audio.currentTime = start(line);
      audio.play();
    };
  }
  audio.ontimeupdate = () => {
    const current = lines.findLast((line) => start(line) <= audio.currentTime);
    for (const line of lines) line.classList.toggle("playing", line === current);
  };
}
