// The list of threads and the time strip, which choose the samples that count.
'use strict';

/**
 * A row of the list stands for a thread, a process or everything.
 * @typedef {object} Lane
 * @property {Profile['threads']} threads
 * @property {HTMLElement} row
 * @property {HTMLInputElement} box
 * @property {HTMLElement} share
 * @property {HTMLCanvasElement} canvas
 * @property {boolean} [isVisible]
 * @property {boolean} [isDrawn]
 */

/** @type {Map<Element, Lane>} by row */
const lanes = new Map();
const ruler = byId('ruler', HTMLCanvasElement), markTrack = byId('mark-track', HTMLCanvasElement);
const markList = byId('marks', HTMLSelectElement);

// There may be thousands of threads, so a lane is drawn when it comes into view.
const laneObserver = new IntersectionObserver(entries => {
  for (const {target, isIntersecting} of entries) {
    const lane = lanes.get(target);
    if (lane) lane.isVisible = isIntersecting;
  }
  drawLanes();
}, {root: $('timeline')});

function drawLanes() {
  for (const lane of scene.profile.hasTimes ? lanes.values() : []) {
    if (!lane.isVisible || lane.isDrawn || !lane.canvas.clientWidth) continue;
    drawActivity(lane.canvas, lane.threads);
    lane.isDrawn = true;
  }
}

/** @type {(threads: Profile['threads']) => string} */
const writeThreads = threads =>
    threads.length === scene.profile.threads.length ? 'all' : threads.map(({key}) => key).join('.');

/** @type {(name: string, id: number, threads: Profile['threads'], className: string) => void} */
function addLane(name, id, threads, className) {
  const row = add($('threads'), 'div', 'lane'), label = add(row, 'div', className);
  const box = add(label, 'input'), button = add(label, 'button', 'plain clip', name);
  const members = new Set(threads);
  if (id) add(button, 'span', 'muted', ` ${id}`);
  row.classList.toggle('heading', className === 'heading');
  button.title = `Show only ${button.textContent}`;
  button.onclick = () => go({threads: writeThreads(threads)});
  box.type = 'checkbox';
  box.ariaLabel = button.textContent;
  box.onchange = () => go({threads: writeThreads(scene.profile.threads.filter(
      thread => members.has(thread) ? box.checked : scene.isChosen[thread.index]))});
  lanes.set(row, {threads, row, box, share: add(label, 'span', 'number'), canvas: add(row, 'canvas')});
  laneObserver.observe(row);
}

/** Lists the busiest processes first, and in each the main and the busiest threads. */
const buildLanes = cached((/** @type {Profile} */ profile) => {
  const {byThread} = weighSamples(profile, new Uint8Array(profile.threads.length), [0, Infinity]);
  const groups = profile.processes.map(
      process => ({...process, weight: 0, threads: /** @type {Profile['threads']} */ ([])}));
  for (const thread of profile.threads) {
    groups[thread.process].threads.push(thread);
    groups[thread.process].weight += byThread[thread.index];
  }
  laneObserver.disconnect();
  lanes.clear();
  $('threads').replaceChildren();
  if (profile.threads.length > 1) addLane('All threads', 0, profile.threads, 'heading');
  for (const {name, pid, threads} of groups.sort((a, b) => b.weight - a.weight)) {
    const hasHeading = groups.length > 1 && threads.length > 0;
    if (hasHeading) addLane(name, pid, threads, 'heading');
    if (hasHeading && threads.length === 1) continue;
    threads.sort((a, b) => +b.isMain - +a.isMain || byThread[b.index] - byThread[a.index]);
    for (const thread of threads) addLane(thread.name, thread.tid, [thread], hasHeading ? 'nested' : '');
  }
  const listed = profile.marks.filter(mark => !mark.isMinor);
  markList.replaceChildren(new Option(formatCount(listed.length, 'mark'), ''));
  for (const mark of listed) markList.add(new Option(describeMark(mark)));
  return listed;
});

/** @type {(mark: Mark) => string} */
const describeMark = ({label, start, end}) =>
    `${label}: ${formatTime(end - start)} at ${formatInstant(start, 1e6)}`;

/** @type {(mark: Mark) => string} */
const rangeOfMark = ({start, end}) =>
    writeInterval([start - start % data.tick, Math.max(end, start + data.tick)]);

/** @type {(mark: Mark | undefined) => void} */
function jumpToMark(mark) {
  if (!mark) return;
  const {start, end, thread} = mark, length = Math.max(end - start, data.tick);
  const [from, to] = scene.shown, isPlain = start >= from && end <= to && length * 200 > to - from;
  go({
    range: rangeOfMark(mark),
    window: isPlain ? scene.view.window : writeInterval([start - 10 * length, end + 10 * length]),
    threads: thread === undefined ? 'all' : writeThreads([scene.profile.threads[thread]]),
    zoom: '',
  });
}

/** @type {(step: number) => void} */
function stepMark(step) {
  const listed = buildLanes(scene.profile), at = markList.selectedIndex - 1;
  jumpToMark(listed.at(at < 0 ? Math.min(step, 0) : (at + step) % listed.length));
}

/** @type {(profile: Profile, window: string, look: string) => void} */
const drawStrip = cached((profile, _window, _look) => {
  if (!profile.hasTimes) return;
  drawRuler(ruler);
  drawMarks(markTrack);
  for (const lane of lanes.values()) lane.isDrawn = false;
  drawLanes();
});

/** @type {(weights: Weights) => void} */
const updateLanes = cached(({byThread}) => {
  const all = byThread.reduce((sum, weight) => sum + weight, 0);
  for (const {threads, row, box, share} of lanes.values()) {
    const chosen = threads.filter(({index}) => scene.isChosen[index]).length;
    box.checked = chosen === threads.length;
    box.indeterminate = chosen > 0 && !box.checked;
    row.classList.toggle('off', !chosen);
    share.textContent = formatShare(threads.reduce((sum, {index}) => sum + byThread[index], 0), all);
  }
});

function renderTimeline() {
  const {profile, range, shown, view} = scene, listed = buildLanes(profile);
  const [from, to] = range ?? shown, isWhole = !from && to === duration;
  $('timeline').hidden = !profile.hasTimes && profile.threads.length < 2;
  $('timeline').classList.toggle('timeless', !profile.hasTimes);
  $('time-bar').hidden = !profile.hasTimes;
  $('marks-lane').hidden = !profile.marks.length;
  $('range').hidden = $('time-zoom').hidden = !range;
  $('time-reset').hidden = isWhole && !range;
  $('range').style.left = xOfTime(from, 100) + '%';
  $('range').style.right = 100 - xOfTime(to, 100) + '%';
  $('range-text').className = isWhole ? 'muted' : '';
  $('range-text').textContent = isWhole ? `${formatTime(duration)} in all. Drag on the strip to choose a part.` :
      `${formatTime(to - from)}, from ${[from, to].map(time => formatInstant(time, (to - from) / 100)).join(' to ')}`;
  markList.selectedIndex = 1 + listed.findIndex(mark => rangeOfMark(mark) === view.range);
  updateLanes(scene.weights);
  drawStrip(profile, view.window, `${ruler.clientWidth} ${devicePixelRatio} ${themeColor('page')}`);
}

/** @type {(event: MouseEvent) => number} rounded to less than a pixel */
function timeAt({clientX}) {
  const [from, to] = scene.shown, {right} = ruler.getBoundingClientRect();
  const pixel = (to - from) / ruler.clientWidth, step = 10 ** Math.floor(Math.log10(pixel));
  return clamp(Math.round((to - (right - clientX) * pixel) / step) * step, from, to);
}

/** @type {(event: MouseEvent) => Mark | undefined} */
function markAt(event) {
  const time = timeAt(event), slack = 3 * (scene.shown[1] - scene.shown[0]) / ruler.clientWidth;
  const marks = event.target === markTrack ? scene.profile.marks : [];
  return marks.find(({start, end, isMinor}) => !isMinor && time > start - slack && time < end + slack) ??
      marks.find(({start, end}) => time >= start && time <= end);
}

/** @param {PointerEvent} press */
function startDrag(press) {
  const canvas = press.target, start = timeAt(press);
  if (!(canvas instanceof HTMLCanvasElement) || press.button) return;
  let hasMoved = false;
  canvas.setPointerCapture(press.pointerId);
  canvas.onpointermove = move => {
    hasMoved ||= Math.abs(move.clientX - press.clientX) > 3;
    const time = timeAt(move);
    if (hasMoved) go({range: writeInterval([Math.min(start, time), Math.max(start, time)])}, `drag ${press.timeStamp}`);
  };
  canvas.onpointerup = () => {
    const mark = markAt(press);
    if (!hasMoved) mark ? jumpToMark(mark) : go({range: ''});
  };
  canvas.onlostpointercapture = () => canvas.onpointermove = canvas.onpointerup = null;
}

/**
 * Moves and scales the chosen time. The first key chooses a tenth of the strip.
 * @type {(shift: number, factor: number) => void}
 */
function nudgeRange(shift, factor) {
  const [low, high] = scene.shown, [from, to] = scene.range ?? [low, low + (high - low) / 10];
  const length = clamp((to - from) * (scene.range ? factor : 1), 2, high - low);
  const middle = (from + to) / 2 + (scene.range ? shift * length : 0);
  const start = clamp(middle - length / 2, low, high - length);
  go({range: writeInterval([start, start + length])}, 'nudge');
}

const zoomToRange = () => scene.range && go({window: scene.view.range, range: ''});

$('lanes').onpointerdown = startDrag;
$('lanes').onmousemove = event => {
  if (!(event.target instanceof HTMLCanvasElement)) return;
  const mark = markAt(event), [from, to] = scene.shown;
  showTooltip(event, mark ? describeMark(mark) : formatInstant(timeAt(event), (to - from) / 1000));
};
markList.onchange = () => markList.selectedIndex ?
    jumpToMark(buildLanes(scene.profile)[markList.selectedIndex - 1]) : go({range: '', window: ''});
$('time-zoom').onclick = () => {
  zoomToRange();
  ruler.focus();
};
$('time-reset').onclick = () => {
  go({range: '', window: ''});
  ruler.focus();
};
bindKeys(ruler, {
  ArrowLeft: () => nudgeRange(-0.5, 1),
  ArrowRight: () => nudgeRange(0.5, 1),
  '+': () => nudgeRange(0, 2),
  '-': () => nudgeRange(0, 0.5),
  Enter: zoomToRange,
  Escape: () => !!(scene.range || scene.view.window) && go(scene.range ? {range: ''} : {window: ''}),
});
