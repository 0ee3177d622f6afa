// Following links, and going Back. Each entry of the history remembers the link that left it.

const links = all("main a[href]");

function unfold(element) {
  for (let each = element; each; each = each.parentElement) {
    if (each instanceof HTMLDetailsElement) each.open = true;
  }
}

// After Back, a browser restores the scroll and may drop the focus, so this is done once more.
function nowAndOnceSettled(action) {
  action();
  requestAnimationFrame(action);
}

function reveal(target) {
  unfold(target);
  const focused = target.querySelector(":scope > summary") ?? target;
  if (!focused.matches("summary")) focused.tabIndex = -1;
  target.scrollIntoView();
  nowAndOnceSettled(() => focused.focus({ preventScroll: true }));
}

function returnTo(link) {
  unfold(link);
  nowAndOnceSettled(() => {
    link.focus({ preventScroll: true });
    link.scrollIntoView({ block: "nearest" });
  });
}

function remember(anchor, state = null) {
  history.replaceState(state, "", formatAddress({ anchor, params: chosenFilters() }));
}

function showAddress() {
  const address = parseAddress();
  setFilters(address.params);
  if (pairIn(address)) return showPair(pairIn(address));
  pair.close();
  const origin = links[history.state?.origin];
  // After a reload the page may be another, as `watch` writes it again and again.
  if (origin && origin.getAttribute("href") === history.state.href) return returnTo(origin);
  const target = document.getElementById(address.anchor);
  if (target?.closest(".rollout")?.hidden) {
    setFilters(chosenFilters(target.closest(".viewer")));
    remember(address.anchor);
  }
  if (target) reveal(target);
}

function follow(link) {
  const { anchor, params: own } = parseAddress(link.getAttribute("href"));
  // A link to a list brings its own filters. All others stay as they are.
  const params = chosenFilters("view" in link.dataset ? document.getElementById(anchor) : null);
  for (const [key, value] of own) params.set(key, value);
  history.replaceState({ origin: links.indexOf(link), href: link.getAttribute("href") }, "");
  history.pushState({ followed: true }, "", formatAddress({ anchor, params }));
  showAddress();
}

// Without the script, a link's plain anchor still leads to the list or to the first rollout.
function completeAddress(link) {
  const { anchor, params } = parseAddress(link.getAttribute("href"));
  for (const [name, value] of new URLSearchParams(link.dataset.view)) {
    params.set(keyOf(document.getElementById(anchor), name), value);
  }
  if (link.dataset.beside) params.set("beside", link.dataset.beside);
  link.setAttribute("href", formatAddress({ anchor, params }));
}

function leavePair() {
  if (pair.open || !pairIn(parseAddress())) return; // The address closed it, and not the reader.
  if (history.state?.followed) return history.back();
  remember(parseAddress().anchor);
  showAddress();
}

document.addEventListener("click", (event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  const link = event.target.closest("main a[href]");
  if (link) {
    event.preventDefault();
    follow(link);
  }
  const opened = event.target.closest("details[id]:not([open]) > summary")?.parentElement;
  if (opened) remember(opened.id);
});

for (const viewer of viewers.keys()) {
  // A field is followed as it is typed in, and a menu once a choice is made.
  for (const type of ["input", "change"]) {
    viewer.addEventListener(type, ({ target }) => {
      if (target.matches("select") !== (type === "change")) return;
      updateList(viewer);
      remember(viewer.id);
    });
  }
  viewer.querySelector(".count button").addEventListener("click", () => {
    setFilters(chosenFilters(viewer));
    remember(viewer.id);
    viewer.querySelector("[name=q]").focus(); // The button has gone.
  });
}

pair.querySelector("button").addEventListener("click", () => pair.close());
pair.addEventListener("close", leavePair);
pair.addEventListener("change", () => {
  const [anchor, beside] = sides.map((side) => side.querySelector("select").value);
  const params = chosenFilters();
  params.set("beside", beside);
  history.replaceState(history.state, "", formatAddress({ anchor, params }));
  showAddress();
});

addEventListener("popstate", showAddress);
document.documentElement.classList.add("live");
all("a[data-view], a[data-beside]").forEach(completeAddress);
for (const viewer of viewers.keys()) updateList(viewer);
showAddress();
