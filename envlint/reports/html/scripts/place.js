// Keeping the reader's place: when they close something, and when they reload the page.

const topOf = (element) => element.getBoundingClientRect().top;

// The page grows if it must, since one that is too short cannot be scrolled there.
function hold(element, top) {
  const scroll = scrollY + topOf(element) - top;
  document.body.style.minHeight = `${scroll + innerHeight}px`;
  scrollTo(0, scroll);
}

document.addEventListener("click", (event) => {
  const summary = event.target.closest("main details[open] > summary");
  if (!summary) return;
  event.preventDefault();
  const top = topOf(summary);
  summary.parentElement.open = false;
  hold(summary, top);
  if (top < 0) summary.scrollIntoView(); // The keyboard can close one that is out of sight.
});

// What was added is taken back as soon as it is out of sight.
addEventListener("scroll", () => {
  const { style } = document.body;
  if (style.minHeight) style.minHeight = `${Math.min(parseFloat(style.minHeight), scrollY + innerHeight)}px`;
});

// By the nearest id, since `watch` may have written the page again, with more above.
function nameOf(fold) {
  const owner = fold.closest("[id]");
  return `${owner?.id} ${all("details", owner ?? document).indexOf(fold)}`;
}

function savePlace() {
  const seen = all("main [id]").filter((each) => each.checkVisibility());
  const [nearest] = seen.sort((one, other) => Math.abs(topOf(one)) - Math.abs(topOf(other)));
  const open = all("main details[open]").map(nameOf);
  const place = { address: location.href, open, id: nearest?.id, top: nearest && topOf(nearest) };
  sessionStorage.setItem("place", JSON.stringify(place));
}

function restorePlace() {
  const place = JSON.parse(sessionStorage.getItem("place"));
  if (place?.address !== location.href || pair.open) return;
  for (const each of all("main details")) each.open = place.open.includes(nameOf(each));
  const nearest = document.getElementById(place.id);
  if (nearest) addEventListener("load", () => nowAndOnceSettled(() => hold(nearest, place.top)));
}

addEventListener("pagehide", savePlace);
if (performance.getEntriesByType("navigation")[0]?.type === "reload") restorePlace();
