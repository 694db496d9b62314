// Keeps an unfinished page current. Only the parts that changed are replaced, so that the reader
// keeps their place and finished charts are not drawn again.

const parts = (page) => [...page.querySelectorAll("main > [id]")];
const sources = (page) => new Map(parts(page).map((part) => [part.id, part.outerHTML]));
const period = (page) => Number(page.querySelector("meta[name=refresh-seconds]")?.content);
const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

// Null while the service is away, as in a restart.
async function fetchPage() {
  try {
    const response = await fetch(location.href, { cache: "no-store" });
    if (response.status >= 500) return null;
    return new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    return null;
  }
}

async function keepFresh() {
  let seconds = period(document);
  let shown = seconds && sources(document);
  while (seconds) {
    await sleep(seconds);
    const page = document.hidden ? null : await fetchPage();
    if (!page) continue;
    const latest = sources(page);
    if ([...latest.keys()].join() !== [...shown.keys()].join()) return location.reload();
    for (const part of parts(page)) {
      if (latest.get(part.id) === shown.get(part.id)) continue;
      const old = document.getElementById(part.id);
      part.toggleAttribute("open", old.hasAttribute("open"));
      old.replaceWith(part);
    }
    document.title = page.title;
    shown = latest;
    seconds = period(page);
    dispatchEvent(new Event("refreshed"));
  }
}

keepFresh();
