// Draws each chart when it nears the screen, so a page's cost does not grow with their number.

const charts = new Map(); // element -> { near, busy, width, view }
let specs;

// Vega is large, and is fetched only by a page that shows a chart.
function load() {
  const address = (name) => document.querySelector(`meta[name=${name}]`).content;
  specs ??= Promise.all([
    fetch(address("chart-specs")).then((response) => response.json()),
    import(address("chart-library")),
  ]).then(([all]) => all);
  return specs;
}

function fillIn(template, element, width) {
  const spec = structuredClone(template);
  const params = JSON.parse(element.dataset.params);
  spec.datasets = { ...spec.datasets, rows: JSON.parse(element.dataset.rows) };
  spec.params = spec.params?.map((param) =>
    param.name in params ? { ...param, value: params[param.name] } : param,
  );
  // Unlike width = "container", this also sizes the rows of a faceted chart.
  spec.config.view.continuousWidth = width;
  return spec;
}

async function draw(element) {
  const chart = charts.get(element);
  const width = element.clientWidth;
  if (!chart?.near || chart.busy || !width || width === chart.width) return;
  Object.assign(chart, { busy: true, width });
  try {
    const spec = fillIn((await load())[element.dataset.chart], element, width);
    chart.view?.finalize();
    // These options keep Vega from eval and inline styles, which the page's policy forbids.
    const options = { ast: true, defaultStyle: false, tooltip: false, actions: false };
    chart.view = await vegaEmbed(element, spec, { ...options, renderer: "svg" });
    if (element.parentNode.querySelector(".zoom")) chart.extent = chart.view.view.scale("x").domain();
    element.dataset.drawn = "";
  } catch (error) {
    element.textContent = "This chart could not be drawn. The table below has its figures.";
    console.error(error);
  }
  chart.busy = false;
  draw(element); // its width may have changed meanwhile
}

const resizes = new ResizeObserver((entries) => entries.forEach(({ target }) => draw(target)));
const approaches = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (!charts.has(target)) continue;
      charts.get(target).near = isIntersecting;
      if (isIntersecting) resizes.observe(target);
      else resizes.unobserve(target);
    }
  },
  { rootMargin: "400px" },
);

// What each button makes of the samples in view: a shift and a new width, in present widths.
const ZOOMS = { in: [0, 1 / 4], out: [0, 4], earlier: [-0.5, 1], later: [0.5, 1], all: [0, 1e9] };
const FEWEST_SAMPLES = 8;

function zoom(chart, action) {
  const { view } = chart.view;
  const [low, high] = view.scale("x").domain();
  const [first, last] = chart.extent;
  const [shift, scale] = ZOOMS[action];
  const width = Math.min(Math.max((high - low) * scale, FEWEST_SAMPLES), last - first);
  const wanted = (low + high) / 2 + shift * (high - low) - width / 2;
  const start = Math.min(Math.max(wanted, first), last - width);
  view.signal("zoom_at", [start, start + width]).runAsync();
}

addEventListener("click", ({ target }) => {
  const action = target.dataset?.zoom;
  const chart = action && charts.get(target.closest("figure").querySelector("[data-chart]"));
  if (chart?.view) zoom(chart, action);
});

/** Takes on the charts that are new to the page, and lets go of those that have left it. */
function watchCharts() {
  for (const [element, chart] of charts) {
    if (element.isConnected) continue;
    approaches.unobserve(element);
    resizes.unobserve(element);
    chart.view?.finalize();
    charts.delete(element);
  }
  for (const element of document.querySelectorAll("[data-chart]")) {
    if (charts.has(element)) continue;
    charts.set(element, {});
    element.style.minHeight = `${element.dataset.height}px`;
    approaches.observe(element);
  }
}

watchCharts();
addEventListener("refreshed", watchCharts);
