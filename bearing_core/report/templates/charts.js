// Charts are drawn one at a time, those in view first, so that a long page opens at once.
const axis = {automargin: true, gridcolor: "#e8ebee", zeroline: false, exponentformat: "none", minorloglabels: "complete"};
const template = {layout: {
  font: {family: "system-ui, sans-serif", size: 12, color: "#1c2126"},
  margin: {l: 50, r: 10, t: 10, b: 40},
  legend: {orientation: "h", x: 0, y: 1.02, yanchor: "bottom", traceorder: "reversed"},
  hovermode: "x unified",
  xaxis: axis,
  yaxis: axis,
}};
const touch = matchMedia("(pointer: coarse)").matches;
const waiting = new Set(document.querySelectorAll(".chart"));

function draw(element) {
  if (!waiting.delete(element)) return;
  const {data, layout} = JSON.parse(element.nextElementSibling.textContent);
  // On a touch screen, dragging must scroll the page and not zoom a chart.
  Plotly.newPlot(element, data, {template, dragmode: touch ? false : "zoom", ...layout}, {responsive: true, displayModeBar: false});
}

function drawNext() {
  const [next] = waiting;
  if (next) {
    draw(next);
    setTimeout(drawNext, 20);
  }
}

const inView = new IntersectionObserver(
  (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => draw(entry.target)),
  {rootMargin: "200px"},
);
waiting.forEach((element) => inView.observe(element));
addEventListener("load", () => setTimeout(drawNext));

// Plotly draws to a width in pixels, so for paper each chart is drawn again at the width that the style sheet gives it.
const PRINT_WIDTH = 640;
function resize(width) {
  waiting.forEach(draw);
  document.querySelectorAll(".chart").forEach((element) => Plotly.relayout(element, {width, autosize: width === null}));
}
addEventListener("beforeprint", () => resize(PRINT_WIDTH));
addEventListener("afterprint", () => resize(null));
