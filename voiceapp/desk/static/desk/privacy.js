// Keeps the ticks possible to carry out: a callback cannot outlive its call, nor an order its customer.

const form = document.getElementById("matches");
const boxes = [...(form?.querySelectorAll("[name=item]") ?? [])];

function tick(box, checked) {
  box.checked = checked;
  const follows = (other) => (checked ? other.dataset.needs === box.value : other.value === box.dataset.needs);
  for (const other of boxes.filter(follows)) tick(other, checked);
}

function count() {
  const ticked = boxes.filter((box) => box.checked).length;
  for (const output of form.querySelectorAll("output")) output.value = `${ticked} / ${boxes.length}`;
  for (const button of form.querySelectorAll("footer button")) button.disabled = !ticked;
}

if (form) {
  form.onchange = ({ target }) => {
    tick(target, target.checked);
    count();
  };
  addEventListener("pageshow", count);
  count();
}
