// Draws the profile that flame.c puts before it.  Frames are made only when
// they are wide enough to be seen, so the size of the tree hardly matters.
'use strict';

/**
 * @typedef {object} Data
 * @property {string} title
 * @property {string} event
 * @property {number} samples
 * @property {number} nanoseconds in a unit of weight; 0 if it is not time
 * @property {string[]} kinds
 * @property {string[]} names
 * @property {number[][]} functions each with its name, file, line and kind
 * @property {number[]} tree for each node: how far back its parent is, its
 *     function and its own weight
 *
 * @typedef {object} Frame
 * @property {?Frame} up
 * @property {number} node of the tree; if inverted, the first of several
 * @property {number} weight
 * @property {number[]} [paths] if inverted, pairs of a node and a weight
 * @property {Frame[]} [children]
 */

/** @type {(id: string) => any} */
const $ = id => document.getElementById(id);

/** @type {Data} */
const data = JSON.parse($('data').textContent);
const {names, functions, tree} = data;
const [JAVASCRIPT, GC, KERNEL] = [0, 2, 4];
const [ROW, ROWS_MAX, NARROWEST] = [18, 800, 0.5];
// Hue and saturation, for each kind.
const COLOURS = [[48, 95], [205, 70], [130, 45], [12, 75], [270, 55], [0, 0]];

const count = tree.length / 3;
/** @type {(node: number) => number} */
const parentOf = node => node - tree[3 * node];
/** @type {(node: number) => number} */
const functionOf = node => tree[3 * node + 1];
/** @type {(node: number) => number} */
const selfOf = node => tree[3 * node + 2];

const totals = new Float64Array(count);
const firstChild = new Int32Array(count), nextSibling = new Int32Array(count);
const kinds = new Uint8Array(count);
const selfOfFunction = new Float64Array(functions.length);
const selfOfKind = data.kinds.map(() => 0);

for (let node = count; --node;) {
  const parent = parentOf(node);
  totals[parent] += totals[node] += selfOf(node);
  nextSibling[node] = firstChild[parent];
  firstChild[parent] = node;
}
for (let node = 0; node < count; node++) {
  const own = functions[functionOf(node)][3];
  const inherits = own !== JAVASCRIPT && own !== KERNEL;
  kinds[node] = inherits && kinds[parentOf(node)] === GC ? GC : own;
  selfOfFunction[functionOf(node)] += selfOf(node);
  selfOfKind[kinds[node]] += selfOf(node);
}

/** @type {Frame} */
let root, focus;
/** @type {{frame: Frame, x: number, width: number}[][]} */
let rows = [];
/** @type {number[][]} the depth, x and width of frames too narrow to draw */
let crowds = [];
/** @type {boolean[]} for each function */
let matches = [];

/** @type {(frame: Frame) => Frame[]} */
function findCallees(up) {
  const frames = [];
  for (let node = firstChild[up.node]; node; node = nextSibling[node])
    frames.push({up, node, weight: totals[node]});
  return frames;
}

/** @type {(frame: Frame) => Frame[]} */
function findCallers(up) {
  const frames = new Map();
  for (let i = 0; i < up.paths.length; i += 2) {
    const node = up.paths[i], weight = up.paths[i + 1];
    if (!node) continue;
    let frame = frames.get(functionOf(node));
    if (!frame)
      frames.set(functionOf(node), frame = {up, node, weight: 0, paths: []});
    frame.weight += weight;
    frame.paths.push(parentOf(node), weight);
  }
  return [...frames.values()];
}

/** @type {(frame: Frame) => Frame[]} */
const childrenOf = frame => frame.children ??=
    (frame.paths ? findCallers : findCallees)(frame)
        .sort((a, b) => b.weight - a.weight);

/** @type {(frame: Frame, depth: number, x: number, scale: number) => void} */
function layOut(frame, depth, x, scale) {
  (rows[depth] ??= []).push({frame, x, width: frame.weight * scale});
  let rest = 0;
  for (const child of depth < ROWS_MAX ? childrenOf(frame) : []) {
    if (child.weight * scale < NARROWEST) {
      rest += child.weight * scale;
    } else {
      layOut(child, depth + 1, x, scale);
      x += child.weight * scale;
    }
  }
  // Left blank, they would pass for the frame's own time.
  if (rest < NARROWEST) return;
  crowds.push([depth + 1, x, rest]);
  rows[depth + 1] ??= [];
}

/** @type {(kind: number, lightness: number) => string} */
const colour = (kind, lightness) =>
    `hsl(${COLOURS[kind][0]} ${COLOURS[kind][1]}% ${lightness}%)`;

/** @type {(pen: any, box: (typeof rows)[0][0], y: number, pale: boolean) => void} */
function drawBox(pen, {frame, x, width}, y, pale) {
  const number = functionOf(frame.node), name = names[functions[number][0]];
  const room = Math.floor((width - 6) / pen.measureText('m').width);
  pen.fillStyle = matches[number] ? '#f6d' :
      colour(kinds[frame.node], pale ? 90 : 66 + number * 7 % 13);
  pen.fillRect(x, y, width > 3 ? width - 1 : width, ROW - 1);
  if (room < 3) return;
  // Of a qualified name, the end says the most.
  const parts = name.split('::');
  while (parts.length > 1 && parts.join('::').length > room) parts.shift();
  const rest = parts.join('::');
  const text = rest.length > room ? rest.slice(0, room - 1) + '…' : rest;
  pen.fillStyle = '#111';
  pen.fillText(text, x + 3, y + ROW - 5);
}

function draw() {
  const canvas = $('graph'), width = canvas.clientWidth;
  const ratio = Math.min(devicePixelRatio, 2), pen = canvas.getContext('2d');
  rows = [];
  crowds = [];
  for (let frame = focus.up; frame; frame = frame.up)
    rows.unshift([{frame, x: 0, width}]);
  const above = rows.length;
  layOut(focus, above, 0, width / (focus.weight || 1));
  canvas.width = width * ratio;
  canvas.height = rows.length * ROW * ratio;
  canvas.style.height = rows.length * ROW + 'px';
  pen.scale(ratio, ratio);
  pen.font = '12px ui-monospace, monospace';
  pen.fillStyle = '#ddd';
  for (const [depth, x, rest] of crowds) pen.fillRect(x, depth * ROW, rest, ROW - 1);
  rows.forEach((row, depth) =>
      row.forEach(box => drawBox(pen, box, depth * ROW, depth < above)));
  $('reset').disabled = focus === root;
}

/** @type {(weight: number) => string} */
const percent = weight => (100 * weight / (totals[0] || 1)).toFixed(2) + '%';

/** @type {(weight: number) => string} */
function amount(weight) {
  const ms = weight * data.nanoseconds / 1e6;
  const time = ms < 1000 ? ms.toFixed(1) + ' ms' : (ms / 1000).toFixed(2) + ' s';
  return percent(weight) + (data.nanoseconds ? `, ${time}` : '');
}

/** @type {(frame: Frame) => string} */
function describe({node, weight, paths}) {
  const [name, file, line] = functions[functionOf(node)];
  return [
    names[name],
    file && names[file] + (line ? ':' + line : ''),
    node && data.kinds[kinds[node]],
    (paths ? 'On this path: ' : 'Total: ') + amount(weight),
    node && !paths && 'Self: ' + amount(selfOf(node)),
    node && 'Self, from all callers: ' + amount(selfOfFunction[functionOf(node)]),
  ].filter(Boolean).join('\n');
}

/** @type {(event: MouseEvent) => Frame | undefined} */
const frameAt = ({offsetX, offsetY}) => rows[Math.floor(offsetY / ROW)]
    ?.find(({x, width}) => offsetX >= x && offsetX < x + width)?.frame;

/** @type {(event: MouseEvent) => void} */
function showTip(event) {
  const frame = frameAt(event), tip = $('tip');
  tip.hidden = !frame;
  if (!frame) return;
  tip.textContent = describe(frame);
  tip.style.left = 0;
  const left = Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 24);
  const fits = event.clientY + tip.offsetHeight + 20 < innerHeight;
  tip.style.left = Math.max(left, 0) + 'px';
  tip.style.top = event.clientY + (fits ? 16 : -8 - tip.offsetHeight) + 'px';
}

/** @type {(frame: Frame | undefined) => void} */
function zoom(frame) {
  focus = frame ?? focus;
  $('tip').hidden = true;
  draw();
}

// The text counts as it stands, and also as a pattern if it is one.
function search() {
  const text = $('search').value.toLowerCase();
  let pattern, weight = 0;
  try {
    pattern = new RegExp($('search').value, 'i');
  } catch {
    pattern = null;
  }
  const found = names.map(name => text !== '' &&
      (name.toLowerCase().includes(text) || name !== '' && pattern?.test(name)));
  const within = new Uint8Array(count);
  matches = functions.map(([name, file], i) => i && (found[name] || found[file]));
  for (let node = 1; node < count; node++) {
    within[node] = matches[functionOf(node)] || within[parentOf(node)];
    weight += within[node] * selfOf(node);
  }
  $('matches').textContent = text && 'Matched: ' + amount(weight);
  draw();
}

function chooseView() {
  root = {up: null, node: 0, weight: totals[0]};
  if ($('invert').checked) {
    root.paths = [];
    for (let node = 1; node < count; node++)
      if (selfOf(node)) root.paths.push(node, selfOf(node));
  }
  zoom(root);
}

/** @type {(event: KeyboardEvent) => void} */
function pressKey(event) {
  if (event.key === 'Escape') zoom(root);
  if (event.target === $('search') || event.ctrlKey || event.metaKey) return;
  if (event.key === 'i') $('invert').click();
  if (event.key !== '/') return;
  $('search').select();
  event.preventDefault();
}

document.title = $('title').textContent = data.title;
$('totals').textContent = `${data.samples} samples of ${data.event}`;
data.kinds.forEach((name, kind) => {
  const entry = $('legend').appendChild(document.createElement('span'));
  entry.textContent = `${name} ${percent(selfOfKind[kind])}`;
  entry.style.borderColor = colour(kind, 70);
});
$('graph').onmousemove = showTip;
$('graph').onmouseleave = () => $('tip').hidden = true;
$('graph').onclick = event => zoom(frameAt(event));
$('reset').onclick = () => zoom(root);
$('search').oninput = search;
$('invert').onchange = chooseView;
onkeydown = pressKey;
onresize = draw;
chooseView();
