// Keeps the list of documents up to date while one is indexed, and leaves its ticks alone.
// The server includes this script only until then.

const REFRESH_MS = 2000;

const rowsOf = (page) =>
  new Map([...page.querySelectorAll("#result_list tbody tr")].map((row) => [row.querySelector("a")?.pathname, row]));
const cellsOf = (row) => row?.querySelectorAll('[class*="field-"]') ?? [];

async function refresh() {
  const response = await fetch(location.href).catch(() => null);
  if (!response?.ok) return setTimeout(refresh, REFRESH_MS);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const shown = rowsOf(document);
  for (const [path, row] of rowsOf(page)) {
    const cells = cellsOf(row);
    cellsOf(shown.get(path)).forEach((cell, place) => {
      if (cell.textContent !== cells[place].textContent) cell.replaceWith(cells[place]);
    });
  }
  if (page.querySelector('script[src*="tools/indexing"]')) setTimeout(refresh, REFRESH_MS);
}

setTimeout(refresh, REFRESH_MS);
