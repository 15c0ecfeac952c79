// Where the switches go. A tile has a "node", a "label", the "hosts" folded under it, those of them
// that are "unfolded" because they are marked, and once it is placed its centre, "x" and "y".

const PICTURE_WIDTH = 900;
const CHARACTER_WIDTH = 6.7;
const LONGEST_LABEL = 20;
const LINE_HEIGHT = 20;
const GAP = 10;
const MOST_UNFOLDED = 3;
const LARGEST_RING = 18;

// Returns the names without the fields that most share at either end, as in "MF0;NAME:MQM8700/U1".
function labelsFor(names) {
  const without = (texts, pattern) => {
    const affixes = [...grouped(texts, text => text.match(pattern)?.[0] ?? "")];
    const [common] = affixes.find(([, all]) => all.length > 1 && 2 * all.length > texts.length) ?? [""];
    return texts.map(text => common && text.match(pattern)?.[0] === common ? text.replace(pattern, "") : text);
  };
  return without(without(names, /^[^;]*;(?=.)/), /(?!^):[^:]*$/).map(label => shortened(label, LONGEST_LABEL));
}

function makeTiles() {
  const switches = report.nodes.filter(node => node.role === "switch").sort(byName);
  const labels = labelsFor(switches.map(node => node.name));
  return switches.map((node, index) => {
    const attached = neighbours(node).filter(other => other.role !== "switch").sort(byName);
    const marked = attached.filter(host => markOf(host.findings) || host.gone);
    return {
      node, label: labels[index], attached, unfolded: marked.slice(0, MOST_UNFOLDED),
      hosts: attached.filter(host => host.role === "host" && !host.gone),
      further: Math.max(marked.length - MOST_UNFOLDED, 0),
    };
  });
}

function tileHeight(tile) {
  return tile.hosts.length ? 36 : 24;
}

// How far a tile, and what hangs under it, reach below its top.
function tileDepth(tile) {
  return tileHeight(tile) + (tile.unfolded.length + (tile.further > 0)) * (LINE_HEIGHT + 4);
}

// Places tiles in centred rows, and returns the y below the last.
function placeRows(tiles, columns, pitch, top, spacing) {
  const left = (PICTURE_WIDTH - (Math.min(columns, tiles.length) - 1) * pitch) / 2;
  for (let first = 0; first < tiles.length; first += columns) {
    const row = tiles.slice(first, first + columns);
    row.forEach((tile, column) => Object.assign(tile, {x: left + column * pitch, y: top + tileHeight(tile) / 2}));
    top += Math.max(...row.map(tileDepth)) + spacing;
  }
  return top - spacing;
}

// One band for each tier, the highest on top. Cables are legible only if each band is one row.
function treeLayout(tiles, width) {
  const columns = Math.floor((PICTURE_WIDTH - GAP) / (width + GAP));
  const tiers = [...grouped(tiles, tile => tile.node.tier)].sort(([a], [b]) => b - a);
  const showsCables = tiers.every(([, members]) => members.length <= columns);
  let bottom = 0;
  const bands = tiers.map(([tier, members], index) => {
    const top = index ? bottom + (showsCables ? 56 : GAP) : 0;
    const pitch = Math.min((PICTURE_WIDTH - GAP) / Math.min(members.length, columns), 220);
    bottom = placeRows(members, columns, pitch, top + 30, GAP) + GAP;
    return {top, bottom, title: `${capitalised(report.tiers[tier])} · ${count(members.length, "switch", "switches")}`};
  });
  return {bands, showsCables, height: bottom, isTree: true};
}

// Orders switches as a grid would be read, where each axis leaves by a port number of its own.
function orderByPorts(tiles) {
  const tileOf = new Map(tiles.map(tile => [tile.node, tile]));
  const step = (tile, number) => {
    const port = tile.node.ports.get(number);
    return port?.cables.length ? tileOf.get(farEnd(port.cables[0], port).node) : undefined;
  };
  const order = new Set(tiles.slice(0, 1));
  for (const number of [...tiles[0].node.ports.keys()].sort((a, b) => a - b)) {
    let slice = [...order].map(tile => step(tile, number));
    while (slice.every(tile => tile && !order.has(tile))) {
      slice.forEach(tile => order.add(tile));
      slice = slice.map(tile => step(tile, number));
    }
  }
  return [...new Set([...order, ...tiles])];
}

// Returns the switches in their order around a ring, if they are one.
function ringOrder(tiles, adjacent) {
  if (tiles.some(tile => adjacent.get(tile).length !== 2)) return null;
  const order = new Set();
  for (let tile = tiles[0]; tile; tile = adjacent.get(tile).find(next => !order.has(next))) order.add(tile);
  return order.size === tiles.length ? [...order] : null;
}

function ringLayout(order, width) {
  const depth = Math.max(...order.map(tileDepth));
  const down = Math.max(110, order.length * (depth + GAP) / 4);
  const across = Math.min(PICTURE_WIDTH / 2 - width, 2 * down);
  order.forEach((tile, index) => {
    const angle = 2 * Math.PI * index / order.length;
    Object.assign(tile, {x: PICTURE_WIDTH / 2 + across * Math.sin(angle), y: 30 + down - down * Math.cos(angle)});
  });
  return {bands: [], showsCables: true, height: Math.max(...order.map(tile => tile.y)) + depth + GAP};
}

// The length of all cables, in cells, if the switches stand in this order in so many columns.
function cableLength(order, columns, adjacent) {
  const cells = new Map(order.map((tile, index) => [tile, [index % columns, Math.floor(index / columns)]]));
  let length = 0;
  for (const [tile, [x, y]] of cells) {
    for (const other of adjacent.get(tile)) length += Math.abs(x - cells.get(other)[0]) + Math.abs(y - cells.get(other)[1]);
  }
  return length;
}

// A ring becomes a circle, and anything else the grid with the shortest cables: a torus its own.
function meshLayout(tiles, width) {
  const tileOf = new Map(tiles.map(tile => [tile.node, tile]));
  const adjacent = new Map(tiles.map(tile => [tile, neighbours(tile.node).flatMap(node => tileOf.get(node) ?? [])]));
  const ring = ringOrder(tiles, adjacent);
  if (ring && ring.length <= LARGEST_RING) return ringLayout(ring, width);
  let best = {length: Infinity};
  for (const order of [ring ?? tiles, orderByPorts(tiles)]) {
    for (let columns = Math.floor((PICTURE_WIDTH - 4 * GAP) / (width + 2 * GAP)); columns > 1; columns--) {
      const length = cableLength(order, columns, adjacent);
      if (length < best.length) best = {length, order, columns};
    }
  }
  const pitch = Math.min((PICTURE_WIDTH - 4 * GAP) / best.columns, width + 90);
  const showsCables = [...adjacent.values()].flat().length <= 1000;
  return {bands: [], showsCables, height: placeRows(best.order, best.columns, pitch, 40, showsCables ? 44 : GAP) + 40};
}

// Returns the placed "tiles", their "width", the picture's "height", its "bands", and whether it "showsCables".
function layOut() {
  const tiles = makeTiles();
  const longest = Math.max(8, ...tiles.map(tile => tile.label.length));
  const hosts = tiles.length > 40 ? [] : tiles.flatMap(tile => tile.unfolded.map(host => Math.min(host.name.length + 1, 12)));
  const width = Math.ceil(Math.max(longest, ...hosts) * CHARACTER_WIDTH) + 10;
  const isMesh = report.tiers[0] === "switch" && tiles.length > 1;
  return {tiles, width, ...(isMesh ? meshLayout : treeLayout)(tiles, width)};
}
