// The page reads well without this. It adds the filter, and opens what a link points to.
"use strict";

const FIRST_ROWS = 10;

function update(viewer, showAll) {
  const select = viewer.querySelector("select");
  const rule = select?.value;
  const rows = [...viewer.querySelectorAll(".rollout")];
  const matching = rows.filter((row) => !rule || row.dataset.rules.split(" ").includes(rule));
  const listed = showAll ? matching : matching.slice(0, FIRST_ROWS);
  for (const row of rows) row.hidden = !listed.includes(row);

  const total = Number((select?.selectedOptions[0] ?? viewer).dataset.total);
  const missing = total > matching.length ? `; this page has ${matching.length}` : "";
  viewer.querySelector("[role=status]").textContent =
    `Showing ${listed.length} of ${total.toLocaleString("en")}${missing}.`;
  const more = viewer.querySelector("button");
  more.hidden = listed.length === matching.length;
  more.textContent = `Show ${matching.length - listed.length} more`;
  return listed;
}

function filter(viewer, rule, showAll) {
  const select = viewer.querySelector("select");
  if (select) select.value = rule;
  update(viewer, showAll);
}

function reveal(hash, rule) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  const viewer = target.closest(".viewer");
  if (viewer && (rule || target.hidden)) filter(viewer, rule ?? "", target.hidden);
  for (let each = target; each; each = each.parentElement) {
    if (each instanceof HTMLDetailsElement) each.open = true;
  }
  target.scrollIntoView();
  (target.querySelector(":scope > summary") ?? target).focus({ preventScroll: true });
}

for (const viewer of document.querySelectorAll(".viewer")) {
  viewer.querySelector("label")?.removeAttribute("hidden");
  viewer.addEventListener("change", () => update(viewer, false));
  viewer.querySelector("button").addEventListener("click", () => {
    // The button goes away, so the keyboard carries on from the first new row.
    update(viewer, true)[FIRST_ROWS].querySelector("summary").focus();
  });
  update(viewer, false);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  // The address changes first, so that Back returns to where the reader was.
  location.hash = link.getAttribute("href");
  reveal(location.hash, link.dataset.rule);
});
addEventListener("hashchange", () => reveal(location.hash));
reveal(location.hash);
