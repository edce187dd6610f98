// Shows the comparison that compare-export.c puts before it, which has the keys
// of --json and only the events that changed.
'use strict';

const data = JSON.parse(document.getElementById('data').textContent);
const page = document.getElementById('page');
const aliases = [data.alias_a, data.alias_b];

/** @type {(parent: Element, tag: string, text?: string, attributes?: object) => Element} */
function add(parent, tag, text = '', attributes = {}) {
  const space = tag === 'svg' ? 'http://www.w3.org/2000/svg' : parent.namespaceURI;
  const element = parent.appendChild(document.createElementNS(space, tag));
  element.textContent = text;
  for (const name in attributes) element.setAttribute(name, attributes[name]);
  return element;
}

/** @type {(ns: number) => string} */
const time = ns => ns < 1e6 ? +(ns / 1e3).toPrecision(4) + ' µs' :
                              +(ns / 1e6).toPrecision(4) + ' ms';

/** @type {(change: ?number) => string} */
const percent = change =>
    change === null ? 'from 0' : (change > 0 ? '+' : '') + change.toFixed(2) + '%';

/** @type {(parent: Element, sides: any[]) => void} */
function plot(parent, sides) {
  const svg = add(parent, 'svg', '', {viewBox: '0 0 900 90', role: 'img'});
  const all = sides.flatMap(side => side.measurements_ns);
  const low = all.reduce((a, b) => Math.min(a, b));
  const range = all.reduce((a, b) => Math.max(a, b)) - low;
  /** @type {(ns: number) => number} */
  const x = ns => 150 + 710 * (ns - low) / range;

  for (let i = 0; i <= 4; i++) {
    const ns = low + range * i / 4;
    add(svg, 'path', '', {d: `M${x(ns)} 4v66`, stroke: '#ddd'});
    add(svg, 'text', time(ns), {x: x(ns), y: 84, 'text-anchor': 'middle'});
  }
  sides.forEach(({measurements_ns: lengths, mean_ns: mean}, i) => {
    const y = 20 + 32 * i, colour = i ? '#d97706' : '#2563eb';
    // Earlier measurements lie higher, so that equal ones show.
    const d = lengths.map((ns, k) => `M${x(ns)} ${y - 9 + 18 * k / lengths.length}h0`);
    add(svg, 'text', `${aliases[i]} (${lengths.length})`, {y: y + 4, fill: colour});
    add(svg, 'path', '', {d: d.join(''), stroke: colour, opacity: 0.7,
                          'stroke-width': 7, 'stroke-linecap': 'round'});
    add(svg, 'path', '', {d: `M${x(mean)} ${y - 14}v28`, stroke: '#000'});
  });
}

/** @type {(event: any) => void} */
function show({workload, index, verdict, change_percent, ks_statistic, pvalue, a, b}) {
  const section = add(page, 'section');
  add(section, 'h3', `${workload} [${index}]: ${percent(change_percent)}`, {class: verdict});
  add(section, 'div', `${time(a.mean_ns)} to ${time(b.mean_ns)}; ` +
      `D ${ks_statistic.toFixed(2)}, p ${pvalue.toPrecision(2)}`);
  plot(section, [a, b]);
  const params = add(section, 'p', '', {class: 'params'});
  for (const key of Object.keys({...a.params, ...b.params})) {
    const [first, second] = [a.params[key], b.params[key]];
    if (first === second || key.endsWith('_handle'))
      params.append(`${key}=${first}, `);
    else
      add(params, 'mark', `${key}=${first ?? '(none)'} → ${second ?? '(none)'}`).after(', ');
  }
}

document.title = `${aliases[1]} against ${aliases[0]}: ${data.event_start}`;
add(page, 'h1', document.title);
if (data.filter) add(page, 'p', 'Filter: ' + data.filter);
if (data.workloads_with_too_few_loops)
  add(page, 'p', 'Some workloads have too few loops for anything to be significant.');

const table = add(page, 'table'), head = add(table, 'tr');
for (const text of ['Workload', 'Events', 'Helped', 'Hurt', ...aliases, 'Change', 'Total'])
  add(head, 'th', text);
for (const {name = 'Total', left_out, total, helped, hurt, loop_total} of
     [...data.workloads, data]) {
  const row = add(table, 'tr'), times = left_out ? loop_total : total;
  const verdict = loop_total?.verdict ?? '';
  add(row, 'td', name);
  if (left_out) add(row, 'td', 'left out: ' + left_out, {colspan: times ? 3 : 6});
  else for (const {events} of [total, helped, hurt]) add(row, 'td', events);
  if (times)
    for (const text of [time(times.a_ns), time(times.b_ns), percent(times.change_percent)])
      add(row, 'td', text);
  add(row, 'td', verdict, {class: verdict});
}

/** @type {(event: any) => number} */
const size = ({a, b}) => Math.abs(b.mean_ns - a.mean_ns);
data.events.sort((a, b) => size(b) - size(a));
add(page, 'p', data.events.length ?
    'A dot is a measurement, and a bar their mean. Parameters that differ are marked.' :
    'No event changed significantly.');
for (const verdict of ['hurt', 'helped']) {
  const events = data.events.filter(event => event.verdict === verdict);
  if (events.length) add(page, 'h2', `${events.length} ${verdict}`);
  events.forEach(show);
}
