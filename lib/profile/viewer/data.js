// Unpacks the profiles that page.c wrote. lib/profile/profile.h explains the
// terms. Long lists are columns in typed arrays, and times are in nanoseconds.
'use strict';

/**
 * @typedef {{label: string, color: number, isOwn: boolean, absorbs: number}} Kind
 * @typedef {{start: number, end: number, label: string, thread?: number, isMinor: boolean}} Mark
 * @typedef {{id: number, path: string, lines: Record<number, string>}} SourceFile
 * @typedef {{name: string, file?: SourceFile, line: number, column: number, kind: number}} Func
 * @typedef {ReturnType<typeof loadProfile>} Profile
 * @typedef {ReturnType<typeof listSampled>} Sampled
 *
 * @typedef {object} ProfileData
 * @property {string} label
 * @property {'ns' | 'bytes' | 'events' | 'samples'} unit
 * @property {boolean} hasTimes
 * @property {boolean} hasSpans
 * @property {number} runs
 * @property {number} stripColor
 * @property {?string} ownLanguage
 * @property {Kind[]} kinds
 * @property {{pid: number, name: string}[]} processes
 * @property {{process: number, tid: number, name: string}[]} threads
 * @property {Mark[]} marks
 * @property {SourceFile[]} files
 * @property {[string, number, number, number, number][]} functions name, file, line, column, kind
 * @property {number[][]} baselines self, charged, total, verdict
 * @property {[string]} frames a count; then function and line
 * @property {[string]} stacks a count; then, but for the root, distance to the caller and frame
 * @property {[string]} samples each thread's count; then thread, stack, changes in weight and time
 * @property {number} weightStep
 */

const data = /** @type {{title: string, warnings: string[], notes: string[], tick: number,
    profiles: ProfileData[]}} */ (pageData);

/**
 * Numbers a tree's nodes in preorder, so that the subtree of a node is all the
 * nodes from it up to its `end`. Every node must come after its parent.
 * @param {Int32Array} oldParent
 */
function toPreorder(oldParent) {
  const count = oldParent.length, size = new Int32Array(count).fill(1);
  const place = new Int32Array(count), parent = new Int32Array(count), end = new Int32Array(count);
  for (let node = count - 1; node > 0; node--) size[oldParent[node]] += size[node];
  // The end of a node grows as its children are placed.
  end[0] = 1;
  for (let node = 1; node < count; node++) {
    const up = place[oldParent[node]], at = place[node] = end[up];
    parent[at] = up;
    end[at] = at + 1;
    end[up] += size[node];
  }
  return {place, parent, end};
}

/**
 * Lists the nodes of a tree that have samples, in preorder. `before` counts those
 * that precede each node, so the samples of a subtree are a range of that list.
 * @param {Int32Array} end @param {Int32Array} nodeOfLeaf
 */
function listSampled(end, nodeOfLeaf) {
  const before = new Int32Array(end.length + 1), nodes = new Int32Array(nodeOfLeaf.length);
  for (let leaf = 0; leaf < nodeOfLeaf.length; leaf++) before[nodeOfLeaf[leaf] + 1] = 1;
  let count = 0;
  for (let node = 0; node < end.length; node++) {
    if (before[node + 1]) nodes[count++] = node;
    before[node + 1] = count;
  }
  return {end, before, nodes: nodes.subarray(0, count), placeOfLeaf: nodeOfLeaf.map(node => before[node])};
}

/** @param {ProfileData} raw */
function loadFrames(raw) {
  const next = unpackNumbers(raw.frames), count = next();
  const func = new Int32Array(count), line = new Uint32Array(count);
  for (let i = 0; i < count; i++) {
    func[i] = next();
    line[i] = next();
  }
  return {func, line};
}

/** @param {ProfileData} raw @param {Func[]} funcs @param {Int32Array} funcOfFrame */
function loadStacks(raw, funcs, funcOfFrame) {
  const next = unpackNumbers(raw.stacks), count = next();
  const oldParent = new Int32Array(count), oldFrame = new Int32Array(count);
  for (let i = 1; i < count; i++) {
    oldParent[i] = i - next();
    oldFrame[i] = next();
  }
  const {place, parent, end} = toPreorder(oldParent);
  const frame = new Int32Array(count), func = new Int32Array(count), kind = new Uint8Array(count);
  for (let i = 1; i < count; i++) {
    const at = place[i], up = parent[at];
    func[at] = funcOfFrame[frame[at] = oldFrame[i]];
    const own = funcs[func[at]].kind;
    kind[at] = up && raw.kinds[kind[up]].absorbs >> own & 1 ? kind[up] : own;
  }
  return {count, place, parent, end, frame, func, kind};
}

/** @type {(packed: number) => number} undoes pack_change() in page.c */
const toSigned = packed => packed % 2 ? -(packed + 1) / 2 : packed / 2;

const BLOCK_SIZE = 1024;

/**
 * Each thread's samples are together, from first[thread] up to first[thread + 1].
 * Few stacks have samples, so numbering those apart keeps their sums in cache.
 * Samples are only roughly in order of time, so each block of them has its bounds.
 * @param {ProfileData} raw @param {ReturnType<typeof loadStacks>} stacks
 */
function loadSamples(raw, stacks) {
  const next = unpackNumbers(raw.samples), first = new Int32Array(raw.threads.length + 1);
  raw.threads.forEach((_, thread) => first[thread + 1] = first[thread] + next());
  const count = first[raw.threads.length], free = first.slice();
  const leaf = new Int32Array(count), weight = new Float64Array(count), time = new Float64Array(count);
  const leafOfStack = new Int32Array(stacks.count).fill(-1), stackOfLeaf = [], isTime = raw.unit === 'ns';
  const blockStart = new Float64Array(Math.ceil(count / BLOCK_SIZE)).fill(Infinity);
  const blockEnd = new Float64Array(blockStart.length);
  let steps = 0, ticks = 0;
  for (let left = count; left; left--) {
    const i = free[next()]++, stack = next();
    if (leafOfStack[stack] < 0) leafOfStack[stack] = stackOfLeaf.push(stacks.place[stack]) - 1;
    leaf[i] = leafOfStack[stack];
    weight[i] = (steps += toSigned(next())) * raw.weightStep;
    if (raw.hasTimes) time[i] = (ticks += toSigned(next())) * data.tick;
    const block = i / BLOCK_SIZE | 0, end = time[i] + (isTime ? weight[i] : 0);
    if (time[i] < blockStart[block]) blockStart[block] = time[i];
    if (end > blockEnd[block]) blockEnd[block] = end;
  }
  return {
    first, leaf, weight, time, blockStart, blockEnd,
    stackOfLeaf: Int32Array.from(stackOfLeaf),
    kindOfLeaf: Uint8Array.from(stackOfLeaf, stack => stacks.kind[stack]),
    endTime: blockEnd.reduce((latest, end) => Math.max(latest, end), 0),
  };
}

/**
 * The range of a thread's samples outside which none touches an interval.
 * @type {(samples: Profile['samples'], thread: number, from: number, to: number) => number[]}
 */
function samplesNear({first, blockStart, blockEnd}, thread, from, to) {
  let low = Math.floor(first[thread] / BLOCK_SIZE), high = Math.ceil(first[thread + 1] / BLOCK_SIZE);
  while (low < high && blockEnd[low] < from) low++;
  while (low < high && blockStart[high - 1] >= to) high--;
  return [Math.max(first[thread], low * BLOCK_SIZE), Math.min(first[thread + 1], high * BLOCK_SIZE)];
}

/** A thread's key is its tid, with a suffix if the tid repeats. @param {ProfileData} raw */
function loadThreads(raw) {
  /** @type {Map<number, number>} */
  const uses = new Map();
  return raw.threads.map(({process, tid, name}, index) => {
    const use = (uses.get(tid) ?? 0) + 1, isMain = tid === raw.processes[process].pid;
    uses.set(tid, use);
    name ||= isMain ? 'main' : 'thread';
    return {index, process, tid, name, isMain, key: use > 1 ? `${tid}-${use}` : `${tid}`};
  });
}

/** @param {ProfileData} raw */
function loadProfile(raw) {
  const files = new Map(raw.files.filter(file => file.path).map(file => [file.id, file]));
  /** @type {Func[]} */
  const funcs = raw.functions.map(([name, file, line, column, kind]) =>
      ({name, file: files.get(file), line, column, kind}));
  // One function for each kind stands for the stacks that have no own frame.
  const firstStandIn = funcs.length;
  raw.kinds.forEach(({label}, kind) => funcs.push({name: `[${label}]`, line: 0, column: 0, kind}));
  const frames = loadFrames(raw), stacks = loadStacks(raw, funcs, frames.func);
  const samples = loadSamples(raw, stacks);
  return {
    ...raw, funcs, firstStandIn, frames, stacks, samples,
    sampledStacks: listSampled(stacks.end, samples.stackOfLeaf),
    threads: loadThreads(raw),
    hasBaseline: raw.baselines.length > 0,
    /** @type {Tree[]} of all code and of own code, once they are built */
    trees: [],
  };
}

const profiles = data.profiles.map(loadProfile);

const duration = profiles.filter(profile => profile.hasTimes).reduce(
    (longest, {marks, samples}) => marks.reduce(
        (end, mark) => Math.max(end, mark.end), Math.max(longest, samples.endTime + data.tick)),
    1);
