// Two rollouts side by side.

const pair = document.getElementById("pair");
const sides = all(".sides section", pair);

function copyOf(element) {
  const copy = element.cloneNode(true);
  for (const each of all("[id]", copy)) each.removeAttribute("id");
  return copy;
}

function optionFor(row, chosen) {
  const words = all("summary > b, .earned", row).map((each) => each.textContent);
  return new Option(words.join(", "), row.id, false, row === chosen);
}

// Those of its own task come first. Any other can be chosen, such as one from before an onset.
function menuFor(row) {
  const rows = viewers.get(row.closest(".viewer"));
  const groups = [["This task", true], ["Other tasks", false]].map(([label, isOwn]) => {
    const group = Object.assign(document.createElement("optgroup"), { label });
    const own = rows.filter((each) => (each.dataset.task === row.dataset.task) === isOwn);
    group.append(...own.map((each) => optionFor(each, row)));
    return group;
  });
  return groups.filter((each) => each.children.length);
}

function showPair(rows) {
  const prompts = rows.map((row) => row.querySelector(".prompt"));
  const isShared = prompts[0].textContent === prompts[1].textContent;
  pair.querySelector(".shared").replaceChildren(...(isShared ? [copyOf(prompts[0])] : []));
  rows.forEach((row, place) => {
    const transcript = copyOf(row.querySelector(".transcript"));
    if (isShared) transcript.querySelector(".prompt").remove();
    sides[place].querySelector("select").replaceChildren(...menuFor(row));
    sides[place].querySelector("div").replaceChildren(transcript);
  });
  if (!pair.open) pair.showModal();
}

// The two rollouts that an address names, if it does.
function pairIn({ anchor, params }) {
  const rows = [anchor, params.get("beside")].map((id) => document.getElementById(id));
  return rows.every((row) => row?.matches(".rollout")) ? rows : null;
}
