// One event: its figures, plots and parameters.
'use strict';

/** @type {(ns: number) => string} */
const formatExact = ns => `${Math.round(ns).toLocaleString('en')} ns`;

/** @type {(event: Change) => string} */
const nameOf = ({workload, index}) => `${workload} [${index}]`;

/** @type {(section: Element, reading: Element, event: Change, i: number, axis: number[]) => void} */
function addPlot(section, reading, event, i, [low, high]) {
  const {measurements_ns: times, mean_ns: mean} = i ? event.b : event.a;
  const label = `${aliases[i]}: mean ${formatExact(mean)}, ${formatCount(times.length, 'measurement')}`;
  add(section, 'p', '', label);
  const svg = /** @type {SVGElement} */ (byId('plot', HTMLTemplateElement).content.children[0].cloneNode(true));
  const [dots, line, chosen] = section.appendChild(svg).children;
  const id = `${data.events.indexOf(event)}${'ab'[i]}`;
  const byTime = [...times.keys()].sort((j, k) => times[j] - times[k]);
  /** @type {(ns: number) => number} */
  const x = ns => (ns - low) / (high - low);
  /** @type {(k: number) => number} earlier measurements lie higher, so that equal ones show */
  const y = k => 0.15 + 0.7 * (k + 0.5) / times.length;
  /** @type {(k: number) => string} */
  const dot = k => `M${x(times[k])} ${y(k)}h0`;
  /** @type {(k: number) => string} */
  const describe = k => `${aliases[i]}, measurement ${k + 1}: ${formatExact(times[k])}`;
  /** @type {(pointer: MouseEvent) => number} */
  const nearest = ({offsetX, offsetY}) => {
    const {width, height} = svg.getBoundingClientRect(), padding = 8;
    const distances = times.map((ns, k) =>
        Math.hypot(padding + x(ns) * (width - 2 * padding) - offsetX, y(k) * height - offsetY));
    return distances.reduce((best, distance, k) => distance < distances[best] ? k : best, 0);
  };
  const rank = byTime.findIndex(k => fragment.view.dot === id + k);
  /** @type {(k?: number) => unknown} */
  const choose = k => k === undefined || fragment.go({dot: id + k}, 'dot');

  svg.id = id;
  svg.ariaLabel = label;
  if (rank >= 0) {
    chosen.setAttribute('d', dot(byTime[rank]));
    svg.ariaLabel = reading.textContent = describe(byTime[rank]);
  }
  svg.classList.add(i ? event.verdict : 'muted');
  dots.setAttribute('d', byTime.map(dot).join(''));
  line.setAttribute('d', `M${x(mean)} 0v1`);
  svg.onmousemove = pointer => showTooltip(pointer, describe(nearest(pointer)));
  svg.onclick = pointer => choose(nearest(pointer));
  bindKeys(svg, {
    ArrowLeft: () => choose(byTime[Math.max(0, rank - 1)]),
    ArrowRight: () => choose(byTime[rank + 1]),
    Home: () => choose(byTime[0]),
    End: () => choose(byTime.at(-1)),
    Escape: () => fragment.go({dot: ''}),
  });
}

/** @type {(section: Element, event: Change, query: string) => void} */
function addParameters(section, event, query) {
  const [a, b] = [event.a, event.b].map(side => new Map(Object.entries(side.params)));
  const table = add(section, 'table'), list = add(section, 'ul');
  /** @type {(tag: 'th' | 'td', texts: string[]) => void} */
  const addRow = (tag, texts) => {
    const row = table.insertRow();
    for (const text of texts) add(row, tag, '', text);
  };
  addRow('th', ['Differs in', ...aliases]);
  for (const key of new Set([...a.keys(), ...b.keys()])) {
    const text = `${key}=${a.get(key) ?? b.get(key)}`;
    // Handles are addresses, which differ in every run.
    if (a.get(key) !== b.get(key) && !key.endsWith('_handle'))
      addRow('td', [key, a.get(key) ?? '(none)', b.get(key) ?? '(none)']);
    else
      add(add(list, 'li'), query && text.toLowerCase().includes(query) ? 'mark' : 'span', '', text);
  }
  table.hidden = table.rows.length < 2;
}

/** @type {(event: Change, query: string) => void} */
function addEvent(event, query) {
  const {a, b, verdict} = event, section = add($('events'), 'section');
  const times = [...a.measurements_ns, ...b.measurements_ns].sort((x, y) => x - y);
  const low = times[0], high = times[times.length - 1];
  add(add(section, 'h3', '', `${nameOf(event)} `), 'span', verdict, `${verdict} ${formatChange(percentOf(event))}`);
  add(section, 'p', 'muted', `${formatTime(Math.abs(b.mean_ns - a.mean_ns))} ` +
      `${verdict === 'hurt' ? 'slower' : 'faster'}; D ${event.ks_statistic.toFixed(2)}, p ${formatP(event.pvalue)}`);
  const plots = add(section, 'div'), axis = add(section, 'div', 'axis muted'), reading = add(section, 'p', 'reading');
  for (const i of [0, 1]) addPlot(plots, reading, event, i, [low, high]);
  for (const ns of [low, (low + high) / 2, high]) add(axis, 'span', '', formatExact(ns));
  addParameters(section, event, query);
}
