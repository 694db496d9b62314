import { watchCharts } from "./charts.js";
import { keepFresh } from "./refresh.js";

// A link to a folded variant unfolds it.
function unfold(hash) {
  const target = document.getElementById(hash.slice(1));
  if (target instanceof HTMLDetailsElement) {
    target.open = true;
    target.scrollIntoView();
  }
}

// First, because it remembers the page as the server sent it.
keepFresh(watchCharts);
watchCharts();
unfold(location.hash);
addEventListener("hashchange", () => unfold(location.hash));
addEventListener("click", ({ target }) => {
  // Following a link to the present address fires no hashchange.
  if (location.hash && target.href === location.href) unfold(location.hash);
});
