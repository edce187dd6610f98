// The page's state. The view is what the user has chosen, and is kept in the
// URL's fragment. The scene is the data to draw, computed from the view. A
// fragment may have been typed by hand, so a bad value means the default.
'use strict';

const fragment = new Fragment({
  profile: '0',
  threads: 'all', // or their keys, joined by dots
  window: '',     // FROM-TO in seconds: the time that the strip shows
  range: '',      // and the time that is chosen in it
  tab: 'graph',
  invert: '',
  own: '',
  diff: '1',
  zoom: '',       // a path of function numbers, joined by dots
  frame: '',      // the path of the chosen frame
  func: '',
  sort: '',
  search: '',
}, () => render());

/** @typedef {typeof fragment.view} View @typedef {ReturnType<typeof buildScene>} Scene */

/** @type {(changes: Partial<View>, gesture?: string) => void} */
const go = (changes, gesture) => fragment.go(changes, gesture);

/**
 * Wraps a function so that it runs again only when its arguments change.
 * @type {<F extends (...args: never[]) => unknown>(compute: F) => F}
 */
function cached(compute) {
  /** @type {{args: unknown[], result: unknown} | undefined} */
  let last;
  return /** @type {typeof compute} */ ((...args) => {
    if (!last || last.args.some((arg, i) => arg !== args[i])) last = {args, result: compute(...args)};
    return last.result;
  });
}

/** @type {(value: number, low: number, high: number) => number} */
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

/** @type {(text: string) => Interval | undefined} */
function parseInterval(text) {
  const [from, to] = text.split('-').map(part => clamp(Math.round(+part * 1e9), 0, duration));
  return from < to ? [from, to] : undefined;
}

/** @type {(interval: Interval) => string} */
const writeInterval = interval => interval.map(
    ns => (clamp(ns, 0, duration) / 1e9).toFixed(9).replace(/\.?0+$/, '')).join('-');

const chosenThreads = cached((/** @type {Profile} */ profile, /** @type {string} */ keys) => {
  const chosen = new Set(keys.split('.'));
  return Uint8Array.from(profile.threads, ({key}) => +(keys === 'all' || chosen.has(key)));
});

/** @type {(profile: Profile, isChosen: Uint8Array, from: number, to: number) => Weights} */
const weigh = (profile, isChosen, from, to) => weighSamples(profile, isChosen, [from, to]);

// People keep coming back to the whole time, so its sums have a cache of their own.
const [wholeTime, partOfTime] = [0, 1].map(() => ({weightsOf: cached(weigh), tallyOf: cached(tallyTree)}));

/** @param {View} view */
function buildScene(view) {
  const profile = profiles[+view.profile] ?? profiles[0];
  const ownOnly = !!view.own && !!profile.ownLanguage;
  /** @type {Interval} */
  const shown = profile.hasTimes && parseInterval(view.window) || [0, duration];
  const range = profile.hasTimes ? parseInterval(view.range) : undefined;
  const [from, to] = profile.hasTimes ? range ?? shown : [0, Infinity];
  const isChosen = chosenThreads(profile, view.threads);
  const {weightsOf, tallyOf} = !from && to >= duration ? wholeTime : partOfTime;
  const weights = weightsOf(profile, isChosen, from, to);
  const tally = tallyOf(profile, treeOf(profile, ownOnly), weights);
  const changes = profile.hasBaseline ? changesOf(profile, ownOnly) : undefined;
  return {
    view, profile, ownOnly, shown, range, isChosen, weights, tally, changes,
    isTable: view.tab === 'table',
    isDiff: !!changes && !!view.diff,
    func: profile.funcs[+view.func] ? +view.func : 0,
    matches: matchesOf(profile, tally, view.search.trim().toLowerCase()),
  };
}

/** @type {Scene} what the page shows now */
let scene;

/** @type {(color: number) => string} */
const cssColor = color => '#' + color.toString(16).padStart(6, '0');

/** @type {(weight: number, whole?: number) => string} */
const formatShare = (weight, whole = scene.tally.all) => (100 * weight / (whole || 1)).toFixed(2) + '%';

/** @type {(weight: number) => string} per run, if there is a baseline */
function formatWeight(weight) {
  const {unit, hasBaseline, runs} = scene.profile, value = hasBaseline ? weight / runs : weight;
  if (unit === 'ns') return formatTime(value);
  if (unit === 'bytes') return formatScaled(value, 1000, [' B', ' kB', ' MB', ' GB', ' TB']);
  return formatScaled(value, 1000, ['', ' k', ' M', ' G', ' T']);
}

/** @type {(weight: number) => string} */
const formatBoth = weight => `${formatShare(weight)} (${formatWeight(weight)})`;

/** @type {(func: Func) => string} */
const placeOf = ({file, line, column}) =>
    file ? [file.path, line, line && column].filter(Boolean).join(':') : '';

/** @type {(func: Func) => string} */
const shortPlaceOf = func => placeOf(func).replace(/^.*[/\\]/, '');

/** @type {(parent: Element, color: string) => void} */
function addSwatch(parent, color) {
  add(parent, 'span', 'swatch').style.background = color;
}

/** @type {(parent: Element, func: Func) => void} */
function addFunctionName(parent, func) {
  addSwatch(parent, cssColor(scene.profile.kinds[func.kind].color));
  parent.append(func.name);
}

/** @type {(row: Element, weight: number, whole?: number) => void} a share, over a bar */
function addShareCell(row, weight, whole = scene.tally.all) {
  const cell = add(row, 'td', 'number heat', weight ? formatShare(weight) : '');
  cell.style.setProperty('--share', formatShare(weight, whole));
}

/** @type {(canvas: HTMLCanvasElement) => CanvasRenderingContext2D} cleared, in CSS pixels */
function penFor(canvas) {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = '12px system-ui, sans-serif';
  pen.textBaseline = 'middle';
  return pen;
}

/** @type {(pen: CanvasRenderingContext2D, name: string, room: number) => string} */
function fitName(pen, name, room) {
  // Of a qualified name, the end says the most.
  const parts = name.slice(0, 400).split('::');
  let text = parts.join('::'), width;
  while ((width = pen.measureText(text).width) > room && parts.shift() !== undefined && parts.length)
    text = parts.join('::');
  if (width <= room) return text;
  let length = Math.floor(text.length * room / width);
  while (length > 1 && pen.measureText(text.slice(0, length) + '…').width > room) length--;
  return text.slice(0, length) + '…';
}
