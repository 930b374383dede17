// Draws each figure that the page embeds, in the page's current colours.
"use strict";

function themed(layout) {
  const style = getComputedStyle(document.body);
  const colour = (name) => style.getPropertyValue(name).trim();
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
  return {
    ...layout,
    xaxis: axis(layout.xaxis),
    yaxis: axis(layout.yaxis),
    font: { family: style.fontFamily, color: colour("--muted"), size: 12 },
    legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", traceorder: "normal" },
    margin: { t: 20, r: 12, b: 12, l: 12 },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
  };
}

const charts = [...document.querySelectorAll(".chart")].map((element) => ({
  element,
  figure: JSON.parse(element.querySelector("script").textContent),
}));

function drawAll() {
  for (const { element, figure } of charts) {
    Plotly.react(element, figure.data, themed(figure.layout), { displayModeBar: false, responsive: true });
  }
}

drawAll();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
