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
  const font = { family: style.fontFamily, color: colour("--muted"), size: 12 };
  return {
    ...layout,
    xaxis: axis(layout.xaxis),
    yaxis: axis(layout.yaxis),
    font,
    hovermode: "closest",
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

const charts = [...document.querySelectorAll(".chart")].map((box) => ({
  box,
  figure: JSON.parse(box.querySelector("script").textContent),
}));

function drawAll() {
  for (const { box, figure } of charts) {
    Plotly.react(box, figure.data, themed(figure.layout), { displayModeBar: false, responsive: true });
  }
}

drawAll();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);

// A point that stands for a page leads to it.
for (const { box } of charts) {
  box.on("plotly_click", ({ points: [point] }) => point.customdata && location.assign(root + point.customdata));
}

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
