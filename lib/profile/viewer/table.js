// The sortable table of functions. Only the rows in view are in the document.
'use strict';

/**
 * A column of numbers starts with its largest, and one of text with its first.
 * @typedef {object} Column
 * @property {string} key for the fragment, where a leading "-" reverses the order
 * @property {string} label
 * @property {string} className
 * @property {(func: number) => number | string} value
 * @property {(row: HTMLElement, func: number) => unknown} addCell
 */

const TABLE_ROW_HEIGHT = 22;
const table = $('table');

/** @type {(key: 'self' | 'total', label: string) => Column[]} */
function weightColumns(key, label) {
  const value = (/** @type {number} */ func) => scene.tally[key][func];
  return [
    {key, label, className: 'number', value, addCell: (row, func) => addShareCell(row, value(func))},
    {key: '', label: '', className: 'number wide', value,
     addCell: (row, func) => add(row, 'td', 'number wide muted', value(func) ? formatWeight(value(func)) : '')},
  ];
}

/** @type {(list: Change[]) => Column[]} */
function changeColumns(list) {
  /** @type {(key: string, label: string, field: 'before' | 'after' | 'total') => Column} */
  const column = (key, label, field) => ({
    key, label, className: 'number wide', value: func => list[func][field],
    addCell: (row, func) =>
        add(row, 'td', 'number wide', (field === 'total' ? formatChange : formatWeight)(list[func][field])),
  });
  return [
    // Changes within the noise come last, however large they are.
    {key: 'change', label: 'Δ self', className: 'number',
     value: func => directionOf(list[func]) ? Math.abs(list[func].self) : -1 / Math.abs(list[func].self),
     addCell: (row, func) => add(row, 'td', `number ${classOfChange(list[func])}`, formatChange(list[func].self))},
    column('total-change', 'Δ total', 'total'),
    column('before', 'Old self', 'before'),
    column('after', 'New self', 'after'),
  ];
}

/** @type {(profile: Profile, changes: Change[] | undefined) => Column[]} */
const columnsOf = cached(({funcs}, changes) => {
  /** @type {Column[]} */
  const columns = [
    ...changes ? changeColumns(changes) : [...weightColumns('self', 'Self'), ...weightColumns('total', 'Total')],
    {key: 'name', label: 'Function', className: '', value: func => funcs[func].name.toLowerCase(),
     addCell: (row, func) => addFunctionName(add(row, 'td', 'clip'), funcs[func])},
    {key: 'file', label: 'File', className: 'file wide', value: func => shortPlaceOf(funcs[func]).toLowerCase(),
     addCell: (row, func) => add(row, 'td', 'clip wide muted', shortPlaceOf(funcs[func]))},
  ];
  $('columns').replaceChildren();
  for (const {key, label, className} of columns) {
    const cell = add($('columns'), 'th', className);
    if (key) add(cell, 'button', 'plain', label).onclick = () => {
      const {column, isReversed} = currentSort();
      go({sort: column.key === key && !isReversed ? `-${key}` : key});
    };
  }
  return columns;
});

function currentSort() {
  const columns = columnsOf(scene.profile, scene.isDiff ? scene.changes?.list : undefined);
  const {sort} = scene.view, named = columns.find(({key}) => key && key === sort.replace(/^-/, ''));
  return {columns, column: named ?? columns[0], isReversed: !!named && sort[0] === '-'};
}

/** @type {(tally: Tally, matches: Matches | undefined, column: Column, isReversed: boolean) => number[]} */
const sortFunctions = cached(({total}, matches, column, isReversed) => {
  const gone = scene.isDiff ? scene.changes?.list : undefined;
  const funcs = [...total.keys()].filter(
      func => func && (total[func] || gone?.[func].total) && (!matches || matches.has[func]));
  const values = scene.profile.funcs.map((_, func) => column.value(func));
  const sign = (typeof values[0] === 'string') === isReversed ? -1 : 1;
  return funcs.sort((a, b) => sign * (+(values[a] > values[b]) - +(values[a] < values[b])) || total[b] - total[a]);
});

/** The functions of the table in its order, which are also the matches to step through. */
function listedFunctions() {
  const {column, isReversed} = currentSort();
  return sortFunctions(scene.tally, scene.matches, column, isReversed);
}

function drawRows() {
  const funcs = listedFunctions(), {columns} = currentSort(), body = $('rows');
  const count = Math.ceil(table.clientHeight / TABLE_ROW_HEIGHT) + 1, {scrollTop} = table;
  const first = clamp(Math.floor(scrollTop / TABLE_ROW_HEIGHT), 0, funcs.length - count);
  const rows = document.createElement('tbody');
  add(rows, 'tr').style.height = first * TABLE_ROW_HEIGHT + 'px';
  for (const func of funcs.slice(first, first + count)) {
    const row = add(rows, 'tr'), {name} = scene.profile.funcs[func];
    for (const column of columns) column.addCell(row, func);
    if (func === scene.func) row.ariaCurrent = 'true';
    row.title = `${name}\n${placeOf(scene.profile.funcs[func])}`;
    row.onclick = () => go({func: `${func}`, frame: ''});
  }
  add(rows, 'tr').style.height = Math.max(0, funcs.length - first - count) * TABLE_ROW_HEIGHT + 'px';
  if (!funcs.length) add(add(rows, 'tr'), 'td', 'muted', 'No functions here').colSpan = 3;
  body.replaceChildren(...rows.children);
}

/** @type {(funcs: number[]) => void} a new list starts at its top */
const restartTable = cached(_funcs => {
  table.scrollTop = 0;
  drawRows();
});

/** @type {(func: number) => void} */
const scrollToRow = cached(func => {
  const at = listedFunctions().indexOf(func), y = at * TABLE_ROW_HEIGHT;
  if (at >= 0) table.scrollTop = clamp(table.scrollTop, y + 3 * TABLE_ROW_HEIGHT - table.clientHeight, y);
});

function renderTable() {
  const {columns, column, isReversed} = currentSort();
  const isAscending = column.className.includes('number') === isReversed;
  columns.forEach((other, i) => $('columns').children[i].ariaSort =
      other !== column ? null : isAscending ? 'ascending' : 'descending');
  restartTable(listedFunctions());
  scrollToRow(scene.func);
  drawRows();
}

/** @type {(step: number) => void} */
function moveInTable(step) {
  const funcs = listedFunctions(), func = funcs[clamp(funcs.indexOf(scene.func) + step, 0, funcs.length - 1)];
  if (func) go({func: `${func}`, frame: ''}, 'arrows');
}

function showInGraph() {
  if (scene.func) go({...revealingFunction(scene.func), tab: 'graph'});
  graph.focus();
}

table.onscroll = drawRows;
bindKeys(table, {
  ArrowDown: () => moveInTable(1),
  ArrowUp: () => moveInTable(-1),
  PageDown: () => moveInTable(Math.floor(table.clientHeight / TABLE_ROW_HEIGHT) - 2),
  PageUp: () => moveInTable(2 - Math.floor(table.clientHeight / TABLE_ROW_HEIGHT)),
  Home: () => moveInTable(-Infinity),
  End: () => moveInTable(Infinity),
  Enter: event => event.target === table && showInGraph(),
});
