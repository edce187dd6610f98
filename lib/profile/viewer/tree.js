// Adds up samples: by stack, by node of the call tree, by function and by line.
// Nothing here touches the document.
'use strict';

/**
 * The call tree, in preorder. It merges stacks that differ only in their lines.
 * @typedef {object} Tree
 * @property {Int32Array} parent
 * @property {Int32Array} end
 * @property {Int32Array} func
 * @property {Uint8Array} kind
 * @property {Sampled} sampled
 * @property {Int32Array} frameOfLeaf the frame that is charged with a stack that has samples
 *
 * @typedef {[from: number, to: number]} Interval
 * @typedef {ReturnType<typeof weighSamples>} Weights
 * @typedef {ReturnType<typeof tallyTree>} Tally
 */

/** A tree that grows, with a hash table of its nodes. @param {number} room */
function growingTree(room) {
  const parent = new Int32Array(room), func = new Int32Array(room), kind = new Uint8Array(room);
  const bits = Math.ceil(Math.log2(room * 1.5)), slots = new Int32Array(2 ** bits);
  let count = 1;
  /** @type {(up: number, callee: number, itsKind: number) => number} */
  function child(up, callee, itsKind) {
    let slot = Math.imul(Math.imul(up, 0x85ebca6b) ^ callee, 0x9e3779b1) >>> 32 - bits;
    for (let node; (node = slots[slot]); slot = slot + 1 & slots.length - 1)
      if (parent[node] === up && func[node] === callee) return node;
    parent[count] = up;
    func[count] = callee;
    kind[count] = itsKind;
    return slots[slot] = count++;
  }
  return {child, func, kind, parents: () => parent.subarray(0, count)};
}

/** @type {(profile: Profile, ownOnly: boolean) => Tree} */
function buildTree({stacks, funcs, kinds, firstStandIn, samples: {stackOfLeaf}}, ownOnly) {
  const grown = growingTree(stacks.count + kinds.length);
  const isKept = Uint8Array.from(funcs, ({kind}) => +(!ownOnly || kinds[kind].isOwn));
  const nodeOfStack = new Int32Array(stacks.count), frameOfStack = new Int32Array(stacks.count);
  for (let stack = 1; stack < stacks.count; stack++) {
    const up = stacks.parent[stack], callee = stacks.func[stack], kind = stacks.kind[stack];
    const caller = frameOfStack[up] ? nodeOfStack[up] : 0;
    frameOfStack[stack] = isKept[callee] ? stacks.frame[stack] : frameOfStack[up];
    nodeOfStack[stack] = isKept[callee] ? grown.child(caller, callee, kind) :
        caller || grown.child(0, firstStandIn + kind, kind);
  }
  const {place, parent, end} = toPreorder(grown.parents());
  const func = new Int32Array(place.length), kind = new Uint8Array(place.length);
  for (let node = 1; node < place.length; node++) {
    func[place[node]] = grown.func[node];
    kind[place[node]] = grown.kind[node];
  }
  const sampled = listSampled(end, stackOfLeaf.map(stack => place[nodeOfStack[stack]]));
  return {parent, end, func, kind, sampled, frameOfLeaf: stackOfLeaf.map(stack => frameOfStack[stack])};
}

/** @type {(profile: Profile, ownOnly: boolean) => Tree} */
const treeOf = (profile, ownOnly) => profile.trees[+ownOnly] ??= buildTree(profile, ownOnly);

/**
 * Adds the samples of a thread in an interval to their leaves, and returns their
 * weight and their number. A span counts for the part that is in the interval.
 * @type {(byLeaf: Float64Array, profile: Profile, thread: number, from: number, to: number) => number[]}
 */
function weighThread(byLeaf, {samples, hasSpans}, thread, from, to) {
  const {time, weight, leaf} = samples, [first, end] = samplesNear(samples, thread, from, to);
  const sums = new Float64Array(2);
  for (let i = first; i < end; i++) {
    const start = time[i];
    if (start >= to || !hasSpans && start < from) continue;
    const part = hasSpans ? Math.min(start + weight[i], to) - Math.max(start, from) : weight[i];
    if (part <= 0) continue;
    byLeaf[leaf[i]] += part;
    sums[0] += part;
    sums[1]++;
  }
  return [...sums];
}

/**
 * Weighs the samples of the chosen threads in an interval. `byThread` covers
 * the other threads too.
 * @param {Profile} profile @param {Uint8Array} isChosen @param {Interval} interval
 */
function weighSamples(profile, isChosen, [from, to]) {
  const {samples: {stackOfLeaf, kindOfLeaf}, threads, kinds} = profile;
  const byLeaf = new Float64Array(stackOfLeaf.length), ignored = new Float64Array(byLeaf.length);
  const byThread = new Float64Array(threads.length), byKind = new Float64Array(kinds.length);
  let count = 0;
  for (const {index} of threads) {
    const [weight, samples] = weighThread(isChosen[index] ? byLeaf : ignored, profile, index, from, to);
    byThread[index] = weight;
    count += isChosen[index] && samples;
  }
  for (let leaf = 0; leaf < byLeaf.length; leaf++) if (stackOfLeaf[leaf]) byKind[kindOfLeaf[leaf]] += byLeaf[leaf];
  return {byLeaf, byThread, byKind, count};
}

/**
 * The weights of a tree's nodes. Each is the difference of two running sums, so
 * new weights cost a pass over the sampled nodes, and not over the whole tree.
 */
class NodeWeights {
  /** @param {Sampled} sampled @param {Float64Array} byLeaf */
  constructor({end, before, nodes, placeOfLeaf}, byLeaf) {
    const upTo = this.upTo = new Float64Array(nodes.length + 1);
    for (let leaf = 0; leaf < byLeaf.length; leaf++) upTo[placeOfLeaf[leaf] + 1] += byLeaf[leaf];
    for (let i = 0; i < nodes.length; i++) upTo[i + 1] += upTo[i];
    this.end = end;
    this.before = before;
  }

  /** @param {number} node */
  self(node) {
    return this.upTo[this.before[node + 1]] - this.upTo[this.before[node]];
  }

  /** @param {number} node */
  total(node) {
    return this.upTo[this.before[this.end[node]]] - this.upTo[this.before[node]];
  }
}

/**
 * Sums subtrees by a key, such as their function. Nodes must come in preorder.
 * A subtree inside another of its key is skipped, so recursion counts once.
 */
class SubtreeSums {
  /** @param {number} keys @param {NodeWeights} weights */
  constructor(keys, weights) {
    this.sums = new Float64Array(keys);
    this.countedUpTo = new Int32Array(keys);
    this.weights = weights;
  }

  /** @param {number} key @param {number} node */
  add(key, node) {
    if (node < this.countedUpTo[key]) return;
    this.sums[key] += this.weights.total(node);
    this.countedUpTo[key] = this.weights.end[node];
  }
}

/** @type {(count: number, nodes: NodeWeights, func: Int32Array) => Float64Array} */
function sumByFunction(count, nodes, func) {
  const totals = new SubtreeSums(count, nodes);
  for (let node = 0; node < func.length; node++) totals.add(func[node], node);
  return totals.sums;
}

/** @param {Profile} profile @param {Tree} tree @param {Weights} weights */
function tallyTree({funcs}, tree, {byLeaf}) {
  const nodes = new NodeWeights(tree.sampled, byLeaf), self = new Float64Array(funcs.length);
  const leaves = tree.sampled.nodes, {upTo} = nodes, {func} = tree;
  for (let i = 0; i < leaves.length; i++) self[func[leaves[i]]] += upTo[i + 1] - upTo[i];
  /** @type {Float64Array | undefined} */
  let total;
  return {
    tree, nodes, self, all: nodes.total(0),
    /** This takes a pass over the whole tree, which drawing the graph does not need. */
    get total() {
      return total ??= sumByFunction(funcs.length, nodes, func);
    },
  };
}

/** @type {(list: Int32Array, value: number) => number[]} the places of a value, from 1 */
function placesOf(list, value) {
  const places = [];
  for (let at = 0; (at = list.indexOf(value, at + 1)) > 0;) places.push(at);
  return places;
}

/** A function's total, and the weight of the calls to and from it, by the other function.
 * @param {Tally} tally @param {number} func */
function weighCalls({tree, nodes, self}, func) {
  const [all, callers, callees] = [1, self.length, self.length].map(keys => new SubtreeSums(keys, nodes));
  const children = [];
  for (const node of placesOf(tree.func, func)) {
    all.add(0, node);
    callers.add(tree.func[tree.parent[node]], node);
    for (let child = node + 1; child < tree.end[node]; child = tree.end[child]) children.push(child);
  }
  for (const node of new Int32Array(children).sort()) callees.add(tree.func[node], node);
  return {total: all.sums[0], callers: callers.sums, callees: callees.sums};
}

/** @type {(profile: Profile, tree: Tree, weights: Weights, func: number) =>
    Map<number, {self: number, total: number}>} by line; line 0 is unknown */
function weighLines({stacks, frames, sampledStacks}, {frameOfLeaf}, {byLeaf}, func) {
  const count = frames.func.length, self = new Float64Array(count), lines = new Map();
  for (let leaf = 0; leaf < byLeaf.length; leaf++) self[frameOfLeaf[leaf]] += byLeaf[leaf];
  const totals = new SubtreeSums(count, new NodeWeights(sampledStacks, byLeaf));
  for (const stack of placesOf(stacks.func, func)) totals.add(stacks.frame[stack], stack);
  for (const frame of placesOf(frames.func, func))
    if (totals.sums[frame]) lines.set(frames.line[frame], {self: self[frame], total: totals.sums[frame]});
  return lines;
}
