// The panel beside the graph: the chosen function's figures, source lines,
// callers and callees, or else a summary of where to look first.
'use strict';

// page-files.c quotes source lines by the same two figures.
const [CONTEXT_LINES, LEAD_LINES] = [3, 40];
const [CALLS_LISTED, SUMMARY_LISTED] = [8, 15];
const details = $('details');

/** @type {(func: number) => Partial<View>} */
const goingTo = func => scene.isTable ? {func: `${func}`, frame: ''} : revealingFunction(func);

/**
 * Lists the functions that have a weight, heaviest first, as links.
 * @type {(heading: string, weights: ArrayLike<number>, limit: number,
 *     addFigure?: (row: HTMLElement, func: number) => unknown) => void}
 */
function addFunctionList(heading, weights, limit, addFigure) {
  /** @type {number[]} */
  const funcs = [];
  for (let func = 1; func < weights.length; func++) if (weights[func]) funcs.push(func);
  if (!funcs.length) return;
  add(details, 'h3', '', heading);
  const list = add(details, 'table', 'list'), more = add(details, 'button', 'plain muted');
  // Sorting plain numbers is much faster, and tells which functions need sorting.
  const ascending = new Float64Array(funcs.map(func => weights[func])).sort();
  /** @type {(count: number) => HTMLElement[]} */
  function extend(count) {
    const shown = list.rows.length, least = ascending.at(-shown - count) ?? 0;
    const top = funcs.filter(func => weights[func] >= least).sort((a, b) => weights[b] - weights[a]);
    const buttons = top.slice(shown, shown + count).map(number => {
      const row = add(list, 'tr', 'link'), func = scene.profile.funcs[number];
      if (addFigure) addFigure(row, number);
      else addShareCell(row, weights[number], weights[top[0]]);
      const button = add(add(row, 'td'), 'button', 'plain clip');
      addFunctionName(button, func);
      add(button, 'span', 'muted', ` ${shortPlaceOf(func)}`);
      button.title = `${func.name}\n${placeOf(func)}`;
      button.onclick = () => go(goingTo(number));
      return button;
    });
    more.textContent = `${funcs.length - list.rows.length} more…`;
    more.hidden = funcs.length === list.rows.length;
    return buttons;
  }
  more.onclick = () => extend(100)[0].focus();
  extend(limit);
}

/** @type {(func: Func, sampled: number[]) => number[]} the lines to show, in order */
function linesAround({file, line: start}, sampled) {
  const lines = new Set(sampled);
  for (const line of start ? [start, ...sampled] : sampled) {
    const isNearStart = start && line >= start && line - start <= LEAD_LINES;
    for (let near = isNearStart ? start : line - CONTEXT_LINES; near <= line + CONTEXT_LINES; near++)
      if (file?.lines[near] !== undefined) lines.add(near);
  }
  return [...lines].sort((a, b) => a - b);
}

/** @type {(number: number, whole: number) => void} */
function addSource(number, whole) {
  const {profile, tally, weights} = scene, func = profile.funcs[number], texts = func.file?.lines ?? {};
  const byLine = weighLines(profile, tally.tree, weights, number);
  const sampled = [...byLine].filter(([line]) => line)
      .sort(([, a], [, b]) => b.self - a.self || b.total - a.total).map(([line]) => line);
  const lines = linesAround(func, sampled), unknown = byLine.get(0);
  if (!lines.length) return;
  add(details, 'h3', '', 'Lines');
  const box = add(details, 'div'), list = add(box, 'table'), head = add(list, 'tr');
  box.id = 'source';
  box.tabIndex = 0;
  for (const label of ['Total', 'Self', 'Line']) add(head, 'th', 'number', label);
  add(head, 'th', 'code', lines.some(line => line in texts) ? '' : 'source not available');
  // Indentation that all the lines share would only push them out of view.
  const indent = Math.min(...lines.map(line => texts[line]?.search(/\S/) ?? -1).filter(width => width >= 0));
  let hottest = head;
  lines.forEach((line, i) => {
    if (i && line > lines[i - 1] + 1 && line in texts) add(add(list, 'tr'), 'td', 'muted number', '⋮').colSpan = 3;
    const row = add(list, 'tr', line === sampled[0] ? 'hottest' : '');
    const {self, total} = byLine.get(line) ?? {self: 0, total: 0};
    addShareCell(row, total, whole);
    addShareCell(row, self, whole);
    add(row, 'td', 'number muted', `${line}`);
    add(row, 'td', 'code', texts[line]?.slice(indent));
    if (total) row.title = `Total ${formatWeight(total)}, self ${formatWeight(self)}`;
    if (line === sampled[0]) hottest = row;
  });
  if (unknown) add(details, 'p', 'muted', `No line is known for ${formatBoth(unknown.total)}.`);
  box.scrollTop = hottest.offsetTop - box.clientHeight / 2;
}

/** @type {(number: number) => void} */
function addFunctionDetails(number) {
  const {profile, tally, changes} = scene, func = profile.funcs[number];
  const {total, callers, callees} = weighCalls(tally, number);
  addFunctionName(add(details, 'h2'), func);
  add(details, 'p', 'muted', [placeOf(func), profile.kinds[func.kind].label].filter(Boolean).join(' · '));
  add(details, 'p', '', `Total ${formatBoth(total)}, self ${formatBoth(tally.self[number])}`);
  if (changes && number < profile.firstStandIn)
    add(details, 'p', classOfChange(changes.list[number]), `Self: ${describeChange(changes.list[number])}`);
  const buttons = add(details, 'div', 'bar');
  if (total) add(buttons, 'button', '', 'Zoom in graph').onclick = () => {
    const frame = chosenFrame() ? scene.view.frame : findHeaviestPath(number);
    go({tab: 'graph', frame, zoom: frame});
    graph.focus();
  };
  add(buttons, 'button', '', 'Summary').onclick = () => go({func: '', frame: ''});
  addSource(number, total);
  addFunctionList('Callers', callers, CALLS_LISTED);
  addFunctionList('Callees', callees, CALLS_LISTED);
  $('spoken').textContent = `${func.name}, ${formatShare(total)}`;
}

function addSummary() {
  const {changes, tally} = scene;
  add(details, 'h2', '', 'Summary');
  for (const note of data.notes) add(details, 'p', 'muted', note);
  if (changes) {
    const {list} = changes, sizes = list.map(change => Math.abs(directionOf(change) * change.self));
    add(details, 'p', classOfChange(list[0]), `Against the baseline: ${describeChange(list[0])}`);
    if (!list[0].verdict) add(details, 'p', 'muted', 'The noise between runs is unknown, so a change may be chance.');
    addFunctionList('Largest changes in self, per run', sizes, SUMMARY_LISTED, (row, func) =>
        add(row, 'td', `number ${classOfChange(list[func])}`, formatChange(list[func].self)));
  }
  addFunctionList('Heaviest functions, by self', tally.self, SUMMARY_LISTED);
}

/** @type {(tally: Tally, func: number) => void} */
const renderDetails = cached((_tally, func) => {
  // The focus must not be lost with the button that had it.
  if (details.contains(document.activeElement)) details.focus({preventScroll: true});
  details.replaceChildren();
  $('spoken').textContent = '';
  if (func) addFunctionDetails(func);
  else addSummary();
  details.scrollTop = 0;
});
