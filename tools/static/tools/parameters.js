// Adds and removes the rows of a tool's parameters, follow-ups and choices.
document.addEventListener("click", ({ target }) => {
  const editor = target.closest(".parameters");
  if (!editor) return;
  if (target.matches("[data-add]")) {
    const pattern = editor.querySelector("template");
    const row = pattern.content.firstElementChild.cloneNode(true);
    pattern.before(row);
    row.querySelector("label input").focus();
  } else if (target.matches("[data-remove]")) {
    target.closest("fieldset").remove();
    editor.querySelector("[data-add]").focus();
  }
});
