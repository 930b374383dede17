// Sorting the frontier's games. The order lives in the address.
"use strict";

const headings = [...document.querySelectorAll("#frontier thead th:has(button)")];
const keyOf = (heading) => heading.textContent.toLowerCase().replaceAll(" ", "-");
const firstOrder = [...document.querySelectorAll("#frontier tbody tr")];

function sortGames() {
  const order = addressed().get("sort") ?? "";
  const [column, sign] = [headings.map(keyOf).indexOf(order.replace(/^-/, "")), order.startsWith("-") ? -1 : 1];
  const valueOf = (row) => row.querySelectorAll("[data-value]")[column].dataset.value;
  const compare = (a, b) => (column ? a - b : a.localeCompare(b, "en", { numeric: true }));
  const rows = column < 0 ? firstOrder : firstOrder.toSorted((a, b) => sign * compare(valueOf(a), valueOf(b)));
  byId("frontier")?.tBodies[0].replaceChildren(...rows);
  headings.forEach((heading, at) => (heading.ariaSort = at !== column ? null : sign < 0 ? "descending" : "ascending"));
}

headings.forEach((heading, at) => {
  heading.firstElementChild.onclick = () => {
    const isDescending = heading.ariaSort ? heading.ariaSort === "ascending" : at > 0;
    setAddress({ sort: (isDescending ? "-" : "") + keyOf(heading) });
    sortGames();
  };
});
addEventListener("hashchange", sortGames);
sortGames();
