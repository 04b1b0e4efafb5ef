// An upload does not carry the file's date, which tells the server how old its orders are.
const form = document.querySelector(".sheet form");

form.addEventListener("submit", () => {
  const [file] = form.elements.file.files;
  form.elements.modified_at.value = file ? new Date(file.lastModified).toISOString() : "";
});
