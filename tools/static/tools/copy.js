// The Copy button beside an address or a snippet. Off https, the text is only selected.
document.addEventListener("click", async ({ target }) => {
  if (!target.matches(".copy button")) return;
  const code = target.previousElementSibling;
  getSelection().selectAllChildren(code);
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(code.textContent);
  target.textContent = target.dataset.copied;
});
