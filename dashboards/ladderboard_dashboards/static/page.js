// A link to a variant unfolds it. In a long run, it leads on to the variant's own page.
function unfold(hash) {
  const target = document.getElementById(hash.slice(1));
  const elsewhere = document.querySelector("[data-variants]")?.dataset.variants;
  const position = hash.match(/^#variant-(\d+)$/)?.[1];
  if (elsewhere && position) location.replace(elsewhere + position);
  if (target instanceof HTMLDetailsElement) {
    target.open = true;
    target.scrollIntoView();
  }
}

unfold(location.hash);
addEventListener("hashchange", () => unfold(location.hash));
addEventListener("click", ({ target }) => {
  // Following a link to the present address fires no hashchange.
  if (location.hash && target.href === location.href) unfold(location.hash);
});

// An address that is to be shared holds only the filters that are set.
addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "get") return;
  event.preventDefault();
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  location.assign(form.action + (query.size ? `?${query}` : ""));
});

// On a phone each row of filters scrolls sideways, and must show what is chosen.
for (const chosen of document.querySelectorAll(".filters [aria-current]")) {
  chosen.parentNode.scrollLeft = chosen.offsetLeft - chosen.parentNode.offsetLeft - 40;
}
