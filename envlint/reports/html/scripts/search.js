// Searching what the rollouts say. Their text is only ever handled as text.

const SEARCHED = [
  "pre", "var", ".message > p", ".message b", ".facts > div", ".metrics span",
  "summary > b", ".earned", ".sub span", ".gist", ".onward a:not(.scripted)",
];
const CONTEXT_CHARS = 50;
const MOST_HIGHLIGHTS = 1000;

const searchable = new WeakMap();

// The words as they were typed, in any letter case and with any white space between them.
function patternOf(words) {
  const escaped = words.trim().replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  return escaped ? new RegExp(escaped.replace(/\s+/g, "\\s+"), "gi") : null;
}

function firstMatch(row, pattern) {
  if (!searchable.has(row)) {
    searchable.set(row, SEARCHED.flatMap((kind) => all(kind, row)).map((each) => each.textContent));
  }
  const text = searchable.get(row).find((each) => each.search(pattern) >= 0);
  return text?.matchAll(pattern).next().value;
}

// A closed row shows why it matches.
function showMatch(row, pattern) {
  row.querySelector(".match")?.remove();
  const found = pattern && !row.hidden && firstMatch(row, pattern);
  if (!found) return;
  const end = found.index + found[0].length;
  const mark = Object.assign(document.createElement("mark"), { textContent: found[0] });
  const line = Object.assign(document.createElement("span"), { className: "match" });
  const [before, after] = [found.input.slice(0, found.index), found.input.slice(end)];
  line.append(before.length > CONTEXT_CHARS ? `…${before.slice(-CONTEXT_CHARS)}` : before, mark);
  line.append(after.length > CONTEXT_CHARS ? `${after.slice(0, CONTEXT_CHARS)}…` : after);
  row.querySelector("summary").append(line);
}

function* matchesInOpenRows() {
  for (const row of all(".rollout[open]:not([hidden])")) {
    const pattern = patternOf(row.closest(".viewer").querySelector("[name=q]").value);
    for (const { firstChild: text } of pattern ? all("pre", row) : []) {
      for (const { 0: found, index } of text?.data.matchAll(pattern) ?? []) {
        const ends = { startOffset: index, endOffset: index + found.length };
        yield new StaticRange({ startContainer: text, endContainer: text, ...ends });
      }
    }
  }
}

function highlightMatches() {
  if (!CSS.highlights) return;
  const highlight = new Highlight();
  for (const range of matchesInOpenRows()) {
    if (highlight.add(range).size === MOST_HIGHLIGHTS) break;
  }
  CSS.highlights.set("match", highlight);
}

document.addEventListener("toggle", highlightMatches, true);
