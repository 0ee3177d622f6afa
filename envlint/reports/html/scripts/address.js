// The address is `#anchor?key=value`, and holds all that the reader has chosen: where they are,
// each list's filters, and which rollout is set beside the one that the anchor names.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function parseAddress(hash = location.hash) {
  const [anchor, query] = hash.slice(1).split(/\?(.*)/s);
  return { anchor, params: new URLSearchParams(query) };
}

function formatAddress({ anchor, params }) {
  const query = params.toString().replaceAll("%2F", "/");
  return `#${anchor}${query && "?"}${query}`;
}
