// The overview's list of agents: finding and sorting them, and saving its figure. The choices live in the address.
"use strict";

const [body] = byId("agents").tBodies;
const newestFirst = [...body.rows];
const headings = [...byId("agents").querySelectorAll("th[data-key]")];

// A column that holds no number is sorted by its text. What is unknown comes last either way.
function sortedBy(column, sign) {
  const isNumeric = newestFirst.some((row) => "value" in row.cells[column].dataset);
  const valueOf = ({ cells }) => (isNumeric ? cells[column].dataset.value : cells[column].textContent.trim()) || null;
  return newestFirst.toSorted((one, other) => {
    const [a, b] = [one, other].map(valueOf);
    if (a === null || b === null) return (a === null) - (b === null);
    return sign * (isNumeric ? a - b : a.localeCompare(b, "en", { numeric: true }));
  });
}

function drawAgents() {
  const [find, sort] = [addressed().get("find") ?? "", addressed().get("sort") ?? "-ran"];
  const chosen = headings.find(({ dataset }) => dataset.key === sort.replace("-", ""));
  const sign = sort.startsWith("-") ? -1 : 1;
  for (const each of headings) each.ariaSort = each === chosen ? (sign < 0 ? "descending" : "ascending") : null;
  const words = find.toLowerCase().split(/\s+/);
  const rows = (chosen ? sortedBy(chosen.cellIndex, sign) : newestFirst).filter((row) =>
    words.every((word) => row.dataset.words.toLowerCase().includes(word)),
  );
  body.replaceChildren(...rows);
  if (!byId("find")) return;
  byId("find").value = find;
  byId("agent-count").textContent = find ? `${rows.length} of ${counted(newestFirst.length, "agent")}.` : "";
}

function choose(values) {
  setAddress(values);
  drawAgents();
}

for (const heading of headings) {
  heading.firstElementChild.onclick = () => {
    const isDescending = heading.ariaSort ? heading.ariaSort === "ascending" : heading.classList.contains("n");
    choose({ sort: (isDescending ? "-" : "") + heading.dataset.key });
  };
}
byId("find")?.addEventListener("input", ({ target }) => choose({ find: target.value }));
byId("save")?.addEventListener("click", ({ target }) => {
  const text = new XMLSerializer().serializeToString(byId("figure").content.firstElementChild);
  const href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
  element("a", { href, download: `${target.dataset.name.replace(/[^\w.=-]+/g, "-")}.svg` }).click();
});
addEventListener("hashchange", drawAgents);
drawAgents();
