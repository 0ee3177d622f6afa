// Filtering and sorting each list of rollouts.

const viewers = new Map(all(".viewer").map((viewer) => [viewer, all(".rollout", viewer)]));

const hasFlag = (flag) => (row) => (row.dataset.flags ?? "").split(" ").includes(flag);
// A figure that is not recorded is NaN, and so is within no bounds.
const atLeast = (figure) => (row, value) => Number(row.dataset[figure]) >= Number(value);
const atMost = (figure) => (row, value) => Number(row.dataset[figure]) <= Number(value);

const FILTERS = {
  q: (row, words) => !patternOf(words) || firstMatch(row, patternOf(words)),
  finding: (row, name) => row.dataset.rules.split(" ").includes(name),
  probe: (row, name) => row.dataset.probe === name,
  task: (row, task) => row.dataset.task === task,
  min: atLeast("rounded"), // the reward, as the row shows it
  max: atMost("rounded"),
  from: atLeast("step"),
  to: atMost("step"),
  "tool-failure": hasFlag("tool-failure"),
  error: hasFlag("error"),
  truncated: hasFlag("truncated"),
};

const controlsOf = (viewer) => all(".filters [name]", viewer);
const valueOf = (control) => (control.type === "checkbox" ? (control.checked ? "1" : "") : control.value);

// Where a page has several lists, each one's keys start with its name, as in `run2.task`.
const keyOf = (viewer, name) => (viewers.size > 1 ? viewer.id.replace(/-rollouts$/, ".") : "") + name;

function chosenFilters(except) {
  const params = new URLSearchParams();
  for (const viewer of viewers.keys()) {
    for (const control of viewer === except ? [] : controlsOf(viewer).filter(valueOf)) {
      params.set(keyOf(viewer, control.name), valueOf(control));
    }
  }
  return params;
}

function setFilters(params) {
  for (const viewer of viewers.keys()) {
    let changed = false;
    for (const control of controlsOf(viewer)) {
      const value = params.get(keyOf(viewer, control.name)) ?? "";
      if (value === valueOf(control)) continue;
      changed = true;
      if (control.type === "checkbox") control.checked = Boolean(value);
      else control.value = value;
      // An address may name a task that this page lacks. That must match nothing, and not all.
      if (control.selectedIndex < 0) control.add(new Option(value, value, false, true));
    }
    if (changed) updateList(viewer);
  }
}

// `-reward` is from the highest. Rows that lack the figure come last.
function sorted(rows, order) {
  const figure = order.replace(/^-/, "");
  const sign = figure === order ? 1 : -1;
  const rank = (row) => (figure in row.dataset ? sign * row.dataset[figure] : Number.MAX_VALUE);
  return [...rows].sort((one, other) => rank(one) - rank(other));
}

function countInWords(viewer, listed) {
  const count = (number) => number.toLocaleString("en");
  const onPage = viewers.get(viewer).length;
  const total = Number(viewer.dataset.total);
  const words = `Showing ${count(listed)} of ${count(onPage)}`;
  if (onPage === total) return `${words}.`;
  const cited = viewer.querySelector("[name=finding]")?.selectedOptions[0].dataset.total;
  const ofFinding = cited ? `, and this finding is about ${count(Number(cited))}` : "";
  return `${words} on this page. The run has ${count(total)}${ofFinding}.`;
}

function updateList(viewer) {
  const rows = viewers.get(viewer);
  const chosen = Object.fromEntries(controlsOf(viewer).map((each) => [each.name, valueOf(each)]));
  const active = Object.keys(FILTERS).filter((name) => chosen[name]);
  for (const row of rows) {
    row.hidden = !active.every((name) => FILTERS[name](row, chosen[name]));
    showMatch(row, patternOf(chosen.q));
  }
  const list = viewer.querySelector(".rows");
  const ordered = sorted(rows, chosen.sort);
  if (ordered.some((row, place) => list.children[place] !== row)) list.append(...ordered);
  const listed = rows.filter((row) => !row.hidden).length;
  viewer.querySelector("[role=status]").textContent = countInWords(viewer, listed);
  viewer.querySelector(".count button").hidden = !active.length;
  highlightMatches();
}
