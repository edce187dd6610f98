// The totals and the table of workloads. The data has the keys of --json.
'use strict';

/**
 * @typedef {{a_ns: number, b_ns: number, change_percent: ?number, pvalue: ?number,
 *     verdict: ?string}} LoopTotal
 * @typedef {Record<'total' | 'helped' | 'hurt', {events: number}> & {loop_total?: LoopTotal}} Totals
 * @typedef {Totals & {name: string, left_out: ?string,
 *     a: {loops: number, loops_without_time: number}}} Workload
 * @typedef {{mean_ns: number, measurements_ns: number[], params: Record<string, string>}} Side
 * @typedef {{workload: string, index: number, verdict: string, change_percent: ?number,
 *     ks_statistic: number, pvalue: number, a: Side, b: Side}} Change
 * @typedef {Totals & Record<'alias_a' | 'alias_b' | 'event_start', string> &
 *     {filter: ?string, warnings: string[], workloads_with_too_few_loops: number,
 *     events_are_inconclusive: boolean, workloads: Workload[], events: Change[]}} Data
 */
const data = /** @type {Data} */ (/** @type {unknown} */ (pageData));
const aliases = [data.alias_a, data.alias_b];

/** @type {(percent: number) => string} */
const formatChange = percent =>
    percent === Infinity ? 'up from 0' : `${percent > 0 ? '+' : ''}${percent.toFixed(2)}%`;

/** @type {(p: number) => string} */
const formatP = p => p < 1e-4 ? '< 0.0001' : p.toPrecision(2);

/** @type {(of: LoopTotal | Change) => number} JSON has null for infinity */
const percentOf = of => of.change_percent ?? Infinity;

/** @type {(workload: Workload) => string} */
const verdictOf = ({left_out, loop_total: total}) =>
    left_out ? `left out: ${left_out}` : total?.pvalue == null ? 'not tested' : `${total.verdict}`;

/**
 * @type {Record<string, [label: string, value: (w: Workload) => string | number | null | undefined,
 *     format?: (value: number) => string]>} only numeric columns have a format
 */
const COLUMNS = {
  name: ['Workload', w => w.name],
  verdict: ['Verdict', verdictOf],
  change: ['Change', w => w.loop_total && percentOf(w.loop_total), formatChange],
  p: ['p', w => w.loop_total?.pvalue, formatP],
  a: [aliases[0], w => w.loop_total?.a_ns, formatTime],
  b: [aliases[1], w => w.loop_total?.b_ns, formatTime],
  events: ['Events', w => w.total.events, String],
  helped: ['Helped', w => w.helped.events, String],
  hurt: ['Hurt', w => w.hurt.events, String],
};

/** @param {string} sort a column's key, after "-" for descending order */
function renderWorkloads(sort) {
  const sign = sort[0] === '-' ? -1 : 1, key = sort.replace('-', '');
  const [, value] = Object.hasOwn(COLUMNS, key) ? COLUMNS[key] : COLUMNS.name;
  for (const th of $('columns').children)
    th.ariaSort = th.id !== `by-${key}` ? null : sign < 0 ? 'descending' : 'ascending';
  $('rows').append(...[...workloadRows].sort(([first], [second]) => {
    const a = value(first), b = value(second);
    if (a == null || b == null) return +(a == null) - +(b == null);
    return sign * (+a - +b || `${a}`.localeCompare(`${b}`));
  }).map(([, row]) => row));
}

const workloadRows = new Map(data.workloads.map(workload => {
  const row = add($('rows'), 'tr'), name = add(add(row, 'td'), 'button', 'plain', workload.name);
  name.onclick = () => goToEvents({workload: workload.name, page: ''});
  add(row, 'td', workload.loop_total?.verdict ?? '', verdictOf(workload));
  for (const [label, value, format] of Object.values(COLUMNS)) {
    const number = /** @type {?number} */ (value(workload));
    if (format) add(row, 'td', 'number', number == null ? '' : format(number)).dataset.label = label;
  }
  return [workload, row];
}));

for (const [key, [label, , format]] of Object.entries(COLUMNS)) {
  const th = add($('columns'), 'th', format ? 'number' : '');
  const [first, second] = format ? [`-${key}`, key] : [key, `-${key}`];
  th.id = `by-${key}`;
  add(th, 'button', 'plain', label).onclick =
      () => fragment.go({sort: fragment.view.sort === first ? second : first});
}

const overall = data.loop_total;
$('title').textContent = document.title = `${aliases[1]} against ${aliases[0]}`;
add($('verdict'), 'b', overall?.verdict ?? '', `Total: ${overall?.verdict ?? 'not tested'}`);
if (overall)
  $('verdict').append(`, ${formatTime(overall.a_ns)} to ${formatTime(overall.b_ns)}, ` +
      `${formatChange(percentOf(overall))} (p ${formatP(overall.pvalue ?? 1)})`);
$('source').textContent = `${formatCount(data.total.events, 'event')} of ${data.event_start}: ` +
    `${data.helped.events} helped, ${data.hurt.events} hurt` +
    (data.filter ? `. Filter: ${data.filter}` : '');
if (data.workloads_with_too_few_loops)
  data.warnings.push('Some workloads have too few loops for anything to be significant. It takes 3 a side.');
if (data.events_are_inconclusive)
  data.warnings.push('The helped and hurt events are past --fail-over, but chance may flag that many.');
for (const {name, a} of data.workloads)
  if (a.loops && a.loops === a.loops_without_time)
    data.warnings.push(`${name}: every time is 0; the driver has no real GPU, or no timestamps`);
for (const warning of data.warnings) add($('warnings'), 'p', 'warning', warning);
