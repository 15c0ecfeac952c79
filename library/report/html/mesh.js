// Where the switches of a ring, a torus or another mesh go.

const LARGEST_RING = 18;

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
  return {showsCables: true, height: Math.max(...order.map(tile => tile.y)) + depth + GAP};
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
  return {showsCables, height: placeRows(best.order, best.columns, pitch, [PICTURE_WIDTH / 2, 40], showsCables ? 44 : GAP) + 40};
}
