// Draws each figure that the page embeds, in the page's current colours.
"use strict";

const PRINT_COLOURS = { "--line": "#dfe3e8", "--muted": "#1b1f24", "--text": "#1b1f24", "--page": "#ffffff" };
const SAVED_WIDTH = 900;
const MOST_NAMED = 3;

// Plotly reads tags in its texts.
const plain = (text) => text.replace(/[&<>]/g, (mark) => ({ "&": "&amp;", "<": "&lt;", ">": "&gt;" })[mark]);
const wrapped = (text, width) =>
  text
    .match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S{${width}}`, "g"))
    ?.map(plain)
    .join("<br>") ?? "";

function themed(layout, colours) {
  const style = getComputedStyle(document.body);
  const colour = (name) => colours?.[name] ?? style.getPropertyValue(name).trim();
  const axis = (own) => ({
    gridcolor: colour("--line"),
    zeroline: false,
    ticks: "",
    ticklabelstandoff: 4,
    automargin: true,
    fixedrange: true,
    ...own,
    title: { standoff: 8, ...own.title },
  });
  const font = { family: style.fontFamily, color: colour("--muted"), size: 12 };
  return {
    ...layout,
    xaxis: axis(layout.xaxis),
    yaxis: axis(layout.yaxis),
    font,
    hovermode: "closest",
    dragmode: false,
    hoverlabel: {
      align: "left",
      bgcolor: colour("--text"),
      bordercolor: colour("--text"),
      font: { ...font, color: colour("--page"), size: 13 },
    },
    showlegend: false,
    margin: { t: 20, r: 12, b: 12, l: 12 },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
  };
}

let charts = [];

function drawAll() {
  charts = charts.filter(({ box }) => box.isConnected);
  for (const { box, figure } of charts) {
    Plotly.react(box, figure.data, themed(figure.layout), { displayModeBar: false, responsive: true });
  }
}

// A long name loses its middle, since experiments differ at the end.
function fileWords(text) {
  const letters = [...text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "")];
  return (letters.length > 50 ? [...letters.slice(0, 15), "-", ...letters.slice(-34)] : letters).join("");
}

// The page, the figure and the agents in its legend, where a comparison's names start with "A: " or "B: ".
function fileNameOf(page, title, labels) {
  const isAgent = (label) => site.agents.some(({ name }) => name === label);
  const named = labels.map((label) => (isAgent(label) ? label : label?.replace(/^[AB]: /, "")));
  const agents = [...new Set(named)].filter((name) => isAgent(name) && name !== page);
  const who = agents.length > MOST_NAMED ? `${agents.length}-agents` : agents.map(fileWords).join("-vs-");
  return `${[fileWords(page), who, fileWords(title)].filter(Boolean).join("-")}.svg`;
}

// On the page the title and the legend stand outside the chart, so the file gets its own.
async function saveChart({ box, figure }) {
  const keys = [...document.querySelectorAll(".legend button")];
  const traces = structuredClone(figure.data).filter((trace) => trace.visible !== false);
  const names = traces.map((trace) => trace.name ?? keys.find((key) => key.dataset.group === trace.legendgroup)?.textContent);
  const data = traces.map((trace, at) => {
    const isFirst = !trace.legendgroup || traces.findIndex((each) => each.legendgroup === trace.legendgroup) === at;
    return { ...trace, name: wrapped(names[at] ?? "", 34), showlegend: Boolean(names[at]) && isFirst };
  });
  const page = document.title.replace(/ · [^·]*$/, "");
  const title = `${page}: ${box.ariaLabel}`;
  const [text, note] = [wrapped(title, 95), wrapped(box.parentElement.querySelector(".note")?.textContent ?? "", 130)];
  const top = 34 + 22 * text.split("<br>").length + (note ? 18 * note.split("<br>").length : 0);
  const legendRows = data.flatMap((trace) => (trace.showlegend ? trace.name.split("<br>") : [])).length;
  const layout = {
    ...themed(structuredClone(figure.layout), PRINT_COLOURS),
    title: { text, subtitle: { text: note }, x: 0.02, y: 1, yanchor: "top", pad: { t: 26 }, font: { size: 16 } },
    showlegend: legendRows > 0,
    legend: { tracegroupgap: 0, traceorder: "normal" },
    margin: { t: top, r: 24, b: 24, l: 24 },
    paper_bgcolor: PRINT_COLOURS["--page"],
  };
  const height = top + Math.max(figure.layout.height + 60, 70 + 20 * legendRows);
  const image = await Plotly.toImage({ data, layout }, { format: "svg", width: SAVED_WIDTH, height, imageDataOnly: true });
  const href = URL.createObjectURL(new Blob([image], { type: "image/svg+xml" }));
  element("a", { href, download: fileNameOf(page, box.ariaLabel, names) }).click();
}

function addCharts(added) {
  charts.push(...added);
  drawAll();
  for (const { box, figure } of added) {
    const save = element("button", { className: "plain save", onclick: () => saveChart({ box, figure }) }, "Save as SVG");
    box.parentElement.prepend(save);
    // Plotly would take a swipe for a drag or a click. Left to the browser, it scrolls, and only a tap is a click.
    for (const kind of ["touchstart", "touchmove", "touchend"]) {
      box.addEventListener(kind, (event) => event.stopPropagation(), { capture: true, passive: true });
    }
    // A point that stands for a page leads to it.
    box.on("plotly_click", ({ points: [point] }) => point.customdata && location.assign(root + point.customdata));
  }
}

addCharts(
  [...document.querySelectorAll(".chart")].map((box) => ({
    box,
    figure: JSON.parse(box.querySelector("script").textContent),
  })),
);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);

// Legends are part of the page, where long names can wrap. A click hides or shows a name's traces.
for (const button of document.querySelectorAll(".legend button")) {
  button.onclick = () => {
    const visible = button.ariaPressed === "false";
    button.ariaPressed = visible;
    for (const { figure } of charts) {
      for (const trace of figure.data) if (trace.legendgroup === button.dataset.group) trace.visible = visible;
    }
    drawAll();
  };
}
