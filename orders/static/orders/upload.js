// An upload does not carry the file's date, which tells the server how old its orders are.
const { file, modified_at: modifiedAt } = document.querySelector(".sheet form").elements;

file.addEventListener("change", () => {
  modifiedAt.value = file.files.length ? new Date(file.files[0].lastModified).toISOString() : "";
});
