// Draws each chart when it nears the screen, so a page's cost does not grow with their number.

const charts = new Map(); // element -> { near, busy, width, view }
let specs;

// Vega is large, and is fetched only by a page that shows a chart.
function load() {
  specs ??= Promise.all([
    fetch("/static/charts.json").then((response) => response.json()),
    import("./vega.js"),
  ]).then(([all]) => all);
  return specs;
}

function fillIn(template, element, width) {
  const spec = structuredClone(template);
  const params = JSON.parse(element.dataset.params);
  spec.datasets = { ...spec.datasets, rows: JSON.parse(element.dataset.rows) };
  spec.params = spec.params?.map((param) => ({ ...param, value: params[param.name] }));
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

/** Takes on the charts that are new to the page, and lets go of those that have left it. */
export function watchCharts() {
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
