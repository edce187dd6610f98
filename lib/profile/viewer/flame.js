// Lays out and draws the flame graph, and answers the mouse and keys in it. The
// canvas is only as tall as its window, and shows the rows that are scrolled to.
'use strict';

/**
 * A box with a label is not its frame: it stands for callers that are left out.
 * @typedef {{frame: Frame, x: number, width: number, label?: string}} Box
 * @typedef {ReturnType<typeof startLayout>} Layout
 */

const [ROW_HEIGHT, NARROWEST_BOX, NARROWEST_LABEL, CALLER_ROWS] = [20, 1, 26, 3];
const graph = $('graph'), flame = byId('flame', HTMLCanvasElement);

/** Lays out the zoomed frame under a few of its callers.
 * @param {Frame} focus @param {number} width */
function startLayout(focus, width) {
  /** @type {Box[][]} */
  const rows = [];
  for (let frame = /** @type {Frame | undefined} */ (focus); frame; frame = frame.up)
    rows.push([{frame, x: 0, width}]);
  rows.reverse();
  const hidden = focus.depth - CALLER_ROWS + 1;
  if (hidden > 1) rows.splice(1, hidden, [{...rows[hidden][0], label: `… ${hidden} more frames`}]);
  /** @type {{x: number, width: number}[][]} by row: runs of frames too narrow to draw */
  const crowds = [];
  return {focus, rows, crowds, focusRow: rows.length - 1, scale: width / (focus.weight || 1)};
}

/** @type {(layout: Layout, count: number) => void} */
function layOutRows({rows, crowds, scale}, count) {
  while (rows.length < count && rows[rows.length - 1].length) {
    /** @type {Box[]} */
    const row = [];
    crowds[rows.length] = [];
    for (let {frame: up, x} of rows[rows.length - 1]) {
      let rest = 0;
      for (const frame of childrenOf(up)) {
        const width = frame.weight * scale;
        if (width < NARROWEST_BOX) {
          rest += width;
        } else {
          row.push({frame, x, width});
          x += width;
        }
      }
      if (rest) crowds[rows.length].push({x, width: rest});
    }
    rows.push(row);
  }
}

const layoutOf = cached(startLayout);
const currentLayout = () => layoutOf(frameAtPath(scene.view.zoom), graph.clientWidth);

/** @type {(layout: Layout, frame: Frame) => number} */
const rowOf = ({focus, focusRow}, frame) => Math.max(0, focusRow + frame.depth - focus.depth);

function chosenFrame() {
  const frame = frameAtPath(scene.view.frame);
  return frame.func === scene.func && frame.up ? frame : undefined;
}

/** @type {(profile: Profile) => string[]} with the place, where functions share a name */
const labelsOf = cached(({funcs}) => {
  const seen = new Set(), shared = new Set();
  for (const {name} of funcs.slice(1)) (seen.has(name) ? shared : seen).add(name);
  return funcs.map(func => shared.has(func.name) ? `${func.name} ${shortPlaceOf(func)}`.trim() : func.name);
});

/** @type {(frame: Frame) => string} */
function colorOfFrame({func, kind}) {
  if (scene.changes && scene.isDiff) return colorOfChange(scene.changes, func);
  return cssColor(scene.profile.kinds[kind].color);
}

/** @type {(layout: Layout, count: number) => void} and for a window more, if more follow */
function makeRoomForRows(layout, count) {
  layOutRows(layout, count);
  const {rows} = layout, more = rows[rows.length - 1].length && graph.clientHeight;
  $('graph-height').style.height = rows.length * ROW_HEIGHT + more + 'px';
}

function drawFlame() {
  const layout = currentLayout(), {rows, crowds, focusRow} = layout, {matches, profile} = scene;
  const top = graph.scrollTop, height = graph.clientHeight;
  const end = Math.ceil((top + height) / ROW_HEIGHT);
  // Inverted rows cost more to lay out, so none are made ahead of the scrolling.
  makeRoomForRows(layout, end + (scene.view.invert ? 0 : 200));
  flame.style.height = height + 'px';

  const pen = penFor(flame), chosen = chosenFrame();
  const [text, muted, page] = ['text', 'muted', 'page'].map(themeColor);
  for (let row = Math.floor(top / ROW_HEIGHT); row < Math.min(end, rows.length); row++) {
    const y = row * ROW_HEIGHT - top;
    pen.globalAlpha = 0.25;
    pen.fillStyle = muted;
    for (const {x, width} of crowds[row] ?? []) pen.fillRect(x, y, width, ROW_HEIGHT - 1);
    for (const {frame, x, width, label} of rows[row]) {
      const isChosen = frame === chosen && !label, inner = width > 3 ? width - 1 : width;
      const isFaint = !isChosen && (row < focusRow || !frame.func || matches && !matches.has[frame.func]);
      // Neighbours of one kind differ a little, so that they can be told apart.
      pen.globalAlpha = isFaint ? 0.22 : isChosen || scene.isDiff ? 1 : 1 - frame.func * 7 % 5 * 0.045;
      pen.fillStyle = isChosen ? text : label || !frame.func ? muted : colorOfFrame(frame);
      pen.fillRect(x, y, inner, ROW_HEIGHT - 1);
      // The other frames of the chosen function are underlined.
      const isUnderlined = frame.func && frame.func === scene.func && !isChosen && !label;
      if (!isUnderlined && width < NARROWEST_LABEL) continue;
      pen.globalAlpha = 1;
      pen.fillStyle = isChosen ? page : isFaint ? text : '#111';
      if (isUnderlined) pen.fillRect(x, y + ROW_HEIGHT - 4, inner, 2);
      if (width < NARROWEST_LABEL) continue;
      const name = label ?? (frame.weight ? labelsOf(profile)[frame.func] : 'No samples here');
      pen.fillText(fitName(pen, name, width - 8), x + 4, y + ROW_HEIGHT / 2);
    }
  }
}

/** A new graph starts at its top. @type {(...parts: unknown[]) => void} */
const resetScroll = cached(() => graph.scrollTo(0, 0));

/** @type {(...parts: unknown[]) => void} */
const scrollToChosenFrame = cached(() => {
  const layout = currentLayout(), frame = chosenFrame();
  if (!frame || !isWithin(frame, layout.focus)) return;
  const row = rowOf(layout, frame), y = row * ROW_HEIGHT, {scrollTop, clientHeight} = graph;
  if (y >= scrollTop && y + ROW_HEIGHT <= scrollTop + clientHeight) return;
  makeRoomForRows(layout, row + clientHeight / ROW_HEIGHT);
  graph.scrollTop = y - clientHeight / 2;
});

function renderFlame() {
  const {view} = scene;
  resetScroll(view.zoom, view.invert, view.own, view.profile);
  scrollToChosenFrame(view.frame, view.func);
  drawFlame();
}

/** @type {(frame: Frame) => Partial<View>} */
const choosing = frame => ({frame: pathOf(frame), func: frame.func ? `${frame.func}` : ''});

/** @type {(frame: Frame) => Partial<View>} also zooms, if the frame could not be seen */
function revealing(frame) {
  const {focus} = currentLayout(), leastShare = NARROWEST_LABEL / (graph.clientWidth || innerWidth);
  let outer = isWithin(frame, focus) ? focus : rootFrame();
  if (frame.weight < leastShare * outer.weight)
    for (outer = frame; outer.up && frame.weight >= 4 * leastShare * outer.up.weight;) outer = outer.up;
  return {...choosing(frame), zoom: pathOf(outer)};
}

/** @type {(func: number) => Partial<View>} */
function revealingFunction(func) {
  const path = findHeaviestPath(func);
  return path ? revealing(frameAtPath(path)) : {func: `${func}`, frame: ''};
}

/** @type {(event: MouseEvent) => Box | undefined} */
const boxAt = ({offsetX, offsetY}) => currentLayout().rows[Math.floor((offsetY + graph.scrollTop) / ROW_HEIGHT)]
    ?.find(({x, width}) => offsetX >= x && offsetX < x + width);

/** @type {(frame: Frame) => string[]} */
function describeFrame({func, kind, weight, node, paths}) {
  const {profile, tally, changes} = scene;
  if (!func) return [formatBoth(weight), changes ? describeChange(changes.list[0]) : ''];
  return [
    placeOf(profile.funcs[func]),
    profile.kinds[kind].label,
    paths ? `On this path: ${formatBoth(weight)}` :
        `Here: total ${formatBoth(weight)}, self ${formatBoth(tally.nodes.self(node))}`,
    `Everywhere: total ${formatBoth(tally.total[func])}, self ${formatBoth(tally.self[func])}`,
    changes && func < profile.firstStandIn ? `Self: ${describeChange(changes.list[func])}` : '',
  ];
}

/** @type {(pick: (frame: Frame) => Frame | undefined) => void} */
function moveInGraph(pick) {
  const {focus} = currentLayout(), from = chosenFrame();
  const frame = pick(from && isWithin(from, focus) ? from : focus);
  if (frame) go(isWithin(focus, frame) ? {...choosing(frame), zoom: pathOf(frame)} : revealing(frame), 'arrows');
}

/** @type {(frame: Frame, step: number) => Frame | undefined} a sibling, or else a cousin */
function neighbourOf(frame, step) {
  const layout = currentLayout();
  if (!frame.up || frame === layout.focus) return undefined;
  const siblings = childrenOf(frame.up), row = layout.rows[rowOf(layout, frame)] ?? [];
  const at = row.findIndex(box => box.frame === frame);
  return siblings[siblings.indexOf(frame) + step] ?? (at < 0 ? undefined : row[at + step]?.frame);
}

graph.onscroll = drawFlame;
flame.addEventListener('mousemove', event => {
  const box = boxAt(event);
  if (!box || box.label) return hideTooltip();
  showTooltip(event, scene.profile.funcs[box.frame.func].name, describeFrame(box.frame));
});
flame.addEventListener('click', event => {
  const box = boxAt(event), {focus} = currentLayout();
  // The second click of a double click may land on a graph that has moved.
  if (event.detail > 1) return;
  if (!box) go({frame: '', func: ''});
  else if (box.frame.depth < focus.depth) go({...choosing(box.frame), zoom: pathOf(box.frame)});
  else go(choosing(box.frame));
});
flame.ondblclick = () => chosenFrame() && go({zoom: scene.view.frame});
bindKeys(graph, {
  ArrowDown: () => moveInGraph(frame => childrenOf(frame)[0]),
  ArrowUp: () => moveInGraph(frame => frame.up),
  ArrowLeft: () => moveInGraph(frame => neighbourOf(frame, -1)),
  ArrowRight: () => moveInGraph(frame => neighbourOf(frame, 1)),
  Enter: () => chosenFrame() && go({zoom: scene.view.frame}),
  Backspace: () => go({zoom: pathOf(currentLayout().focus.up ?? rootFrame())}),
});
