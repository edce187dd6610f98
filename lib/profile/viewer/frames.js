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
 * @property {number} node of the tree; if inverted, the first of the frame's paths, or -1
 * @property {Paths} [paths] if inverted
 * @property {Frame[]} [children]
 */

/**
 * The paths that lead up from the sampled nodes, which an inverted graph's frames
 * share. Each is in the list of one frame, which hands it on to one of its children.
 * @typedef {object} Paths
 * @property {Int32Array} node how far each path has come
 * @property {Int32Array} next in its list, or -1
 * @property {(Frame | undefined)[]} latest by function, the frame that was made last
 */

/** @type {(tally: Tally, isInverted: boolean) => Frame} */
const rootFrameOf = cached(({all, self, tree: {sampled: {nodes}}}, isInverted) => {
  const root = {depth: 0, func: 0, kind: 0, weight: all, node: 0};
  if (!isInverted) return root;
  const paths = {node: nodes.slice(), next: nodes.map((_, i) => i - 1), latest: Array(self.length)};
  return {...root, node: nodes.length - 1, paths};
});

const rootFrame = () => rootFrameOf(scene.tally, !!scene.view.invert);

/** @type {(up: Frame) => Frame[]} */
function findCallees(up) {
  const {tree: {end, func, kind}, nodes} = scene.tally, depth = up.depth + 1, frames = [];
  for (let node = up.node + 1; node < end[up.node]; node = end[node]) {
    const weight = nodes.total(node);
    if (weight) frames.push({up, depth, func: func[node], kind: kind[node], weight, node});
  }
  return frames;
}

/**
 * An inverted frame merges calls from many places, so it has the kind of its
 * function and not that of any one call.
 * @type {(up: Frame, paths: Paths) => Frame[]}
 */
function findCallers(up, paths) {
  const {tree, nodes: {upTo}} = scene.tally, {funcs} = scene.profile, depth = up.depth + 1, frames = [];
  const {node, next, latest} = paths;
  for (let path = up.node, following; path >= 0; path = following) {
    const func = tree.func[node[path]], weight = upTo[path + 1] - upTo[path];
    following = next[path];
    if (!node[path] || !weight) continue;
    let frame = latest[func];
    if (frame?.up !== up)
      frames.push(frame = latest[func] = {up, depth, func, kind: funcs[func].kind, weight: 0, node: -1, paths});
    frame.weight += weight;
    node[path] = tree.parent[node[path]];
    next[path] = frame.node;
    frame.node = path;
  }
  return frames;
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
  const {tree, nodes, self} = scene.tally, path = [];
  let best = 0;
  if (!scene.view.invert) {
    for (let node = 1, most = 0; node < tree.func.length; node++)
      if (tree.func[node] === func && nodes.total(node) > most) most = nodes.total(best = node);
    for (; best; best = tree.parent[best]) path.push(tree.func[best]);
    return path.reverse().join('.');
  }
  if (self[func]) return `${func}`;
  // The function is only a caller: go up to it from the heaviest leaf below it.
  const leaves = tree.sampled.nodes.filter(node => nodes.self(node));
  for (const leaf of leaves.sort((a, b) => nodes.self(b) - nodes.self(a))) {
    path.length = 0;
    for (let node = leaf; node; node = tree.parent[node]) {
      path.push(tree.func[node]);
      if (tree.func[node] === func) return path.join('.');
    }
  }
  return '';
}
