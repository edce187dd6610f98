// The frames of the flame graph. They are made only when they are looked at, so
// the size of the tree hardly matters.
'use strict';

/**
 * @typedef {object} Frame
 * @property {Frame} [up]
 * @property {number} depth
 * @property {number} func
 * @property {number} kind
 * @property {number} weight
 * @property {number} node of the tree, if upright
 * @property {number[]} [paths] if inverted: pairs of an index of tally.leaves and the next node above it
 * @property {Frame[]} [children]
 */

/** @type {(tally: Tally, isInverted: boolean) => Frame} */
const rootFrameOf = cached(({all, leaves}, isInverted) => {
  const paths = [];
  for (let leaf = 0; isInverted && leaf < leaves.length; leaf++) paths.push(leaf, leaves[leaf]);
  return {depth: 0, func: 0, kind: 0, weight: all, node: 0, paths: isInverted ? paths : undefined};
});

const rootFrame = () => rootFrameOf(scene.tally, !!scene.view.invert);

/** @type {(up: Frame) => Frame[]} */
function findCallees(up) {
  const {tree: {end, func, kind}, nodeTotal} = scene.tally, depth = up.depth + 1, frames = [];
  for (let node = up.node + 1; node < end[up.node]; node = end[node])
    if (nodeTotal[node]) frames.push({up, depth, func: func[node], kind: kind[node], weight: nodeTotal[node], node});
  return frames;
}

/**
 * An inverted frame merges calls from many places, so it has the kind of its
 * function and not that of any one call.
 * @type {(up: Frame, paths: number[]) => Frame[]}
 */
function findCallers(up, paths) {
  const {tree, leafSelf} = scene.tally, {funcs} = scene.profile, depth = up.depth + 1;
  /** @type {Map<number, Frame & {paths: number[]}>} */
  const frames = new Map();
  for (let i = 0; i < paths.length; i += 2) {
    const leaf = paths[i], node = paths[i + 1], func = tree.func[node];
    if (!node) continue;
    let frame = frames.get(func);
    if (!frame) frames.set(func, frame = {up, depth, func, kind: funcs[func].kind, weight: 0, node: 0, paths: []});
    frame.weight += leafSelf[leaf];
    frame.paths.push(leaf, tree.parent[node]);
  }
  return [...frames.values()];
}

/** @type {(frame: Frame) => Frame[]} heaviest first */
const childrenOf = frame => frame.children ??=
    (frame.paths ? findCallers(frame, frame.paths) : findCallees(frame))
        .sort((a, b) => b.weight - a.weight || a.func - b.func);

/** @type {(frame: Frame) => string} */
function pathOf(frame) {
  const funcs = [];
  for (; frame.up; frame = frame.up) funcs.push(frame.func);
  return funcs.reverse().join('.');
}

/**
 * Follows a path as far as it has samples. Functions that "own language only"
 * hides are skipped, so that the zoom survives that switch.
 * @type {(path: string) => Frame}
 */
function frameAtPath(path) {
  let frame = rootFrame();
  for (const func of path.split('.').map(Number)) {
    const child = childrenOf(frame).find(child => child.func === func);
    if (!child && (!scene.ownOnly || scene.tally.total[func])) break;
    frame = child ?? frame;
  }
  return frame;
}

/** @type {(frame: Frame, outer: Frame) => boolean} */
function isWithin(frame, outer) {
  while (frame.up && frame.depth > outer.depth) frame = frame.up;
  return frame === outer;
}

/** @type {(func: number) => string} the path of a function's heaviest frame, or '' */
function findHeaviestPath(func) {
  const {tree, nodeTotal, leafSelf, self, leaves} = scene.tally, path = [];
  let best = 0;
  if (!scene.view.invert) {
    for (let node = 1, most = 0; node < nodeTotal.length; node++)
      if (tree.func[node] === func && nodeTotal[node] > most) most = nodeTotal[best = node];
    for (; best; best = tree.parent[best]) path.push(tree.func[best]);
    return path.reverse().join('.');
  }
  if (self[func]) return `${func}`;
  // The function is only a caller: go up to it from the heaviest leaf below it.
  for (const leaf of [...leaves.keys()].sort((a, b) => leafSelf[b] - leafSelf[a])) {
    path.length = 0;
    for (let node = leaves[leaf]; node; node = tree.parent[node]) {
      path.push(tree.func[node]);
      if (tree.func[node] === func) return path.join('.');
    }
  }
  return '';
}
