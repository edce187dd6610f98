// What the scripts of all of profbox's pages share. Text from the data reaches
// the document only through textContent and attributes, never as markup.
'use strict';

/** @type {<T>(id: string, type: new () => T) => T} */
function byId(id, type) {
  const element = document.getElementById(id);
  if (element instanceof type) return element;
  throw new TypeError(`#${id} is missing from the page`);
}

/** @type {(id: string) => HTMLElement} */
const $ = id => byId(id, HTMLElement);

/** @type {{title: string}} and the members that the page's C code wrote */
const pageData = JSON.parse($('data').textContent ?? '');
document.title = pageData.title;

/**
 * Appends a new element.
 * @type {<K extends keyof HTMLElementTagNameMap>(parent: Element, tag: K,
 *     className?: string, text?: string) => HTMLElementTagNameMap[K]}
 */
function add(parent, tag, className = '', text = '') {
  const element = parent.appendChild(document.createElement(tag));
  if (className) element.className = className;
  element.textContent = text;
  return element;
}

/** @type {(name: string) => string} a colour of html.css, for a canvas */
const themeColor = name => getComputedStyle(document.body).getPropertyValue(`--${name}`);

/** @type {(packed: [string]) => () => number} reads html_pack()'s numbers in turn */
function unpackNumbers([text]) {
  const alphabet = '0123456789abcdefghijklmnopqrstuvABCDEFGHIJKLMNOPQRSTUVWXYZwxyz+-';
  const digits = new Uint8Array(128), bytes = new TextEncoder().encode(text);
  [...alphabet].forEach((letter, digit) => digits[letter.charCodeAt(0)] = digit);
  let position = 0;
  return () => {
    for (let number = 0, scale = 1; ; scale *= 32) {
      const digit = digits[bytes[position++]];
      number += (digit & 31) * scale;
      if (!(digit & 32)) return number;
    }
  };
}

/** @type {(value: number, step: number, units: string[]) => string} */
function formatScaled(value, step, units) {
  let unit = 0;
  for (; Math.abs(value) >= 999.5 && unit < units.length - 1; unit++) value /= step;
  const digits = Math.abs(value) >= 999.5 || !unit && Number.isInteger(value) ?
      value.toFixed() : value.toPrecision(3);
  return value ? digits + units[unit] : '0';
}

/** @type {(ns: number) => string} */
const formatTime = ns => formatScaled(ns, 1000, [' ns', ' µs', ' ms', ' s']);

/** @type {(count: number, noun: string) => string} */
const formatCount = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

/** @type {(element: GlobalEventHandlers, actions: Record<string, (event: KeyboardEvent) => unknown>) => void} */
function bindKeys(element, actions) {
  element.addEventListener('keydown', event => {
    const action = actions[event.key];
    // An action that returns false leaves the key to the enclosing element.
    if (!action || event.ctrlKey || event.metaKey || event.altKey || action(event) === false) return;
    event.preventDefault();
    event.stopPropagation();
  });
}

const tooltip = add(document.body, 'div');
tooltip.id = 'tooltip';

function hideTooltip() {
  tooltip.hidden = true;
}

/** @type {(event: MouseEvent, heading: string, lines?: string[]) => void} */
function showTooltip({clientX, clientY}, heading, lines = []) {
  tooltip.replaceChildren();
  add(tooltip, 'b', '', heading);
  tooltip.append(lines.filter(Boolean).join('\n'));
  tooltip.hidden = false;
  tooltip.style.left = '0';
  const {offsetWidth: width, offsetHeight: height} = tooltip;
  const fitsBelow = clientY + height + 20 < innerHeight;
  tooltip.style.left = Math.max(0, Math.min(clientX + 12, innerWidth - width - 16)) + 'px';
  tooltip.style.top = Math.max(0, clientY + (fitsBelow ? 18 : -10 - height)) + 'px';
}

hideTooltip();
for (const type of ['scroll', 'keydown', 'mouseout']) addEventListener(type, hideTooltip, true);

/**
 * Keeps what a page shows in the URL's fragment, so that Back and links work.
 * The page draws itself from `view` alone, and changes it only through go().
 * @template {Record<string, string>} View
 */
class Fragment {
  /** @param {View} defaults @param {() => void} render */
  constructor(defaults, render) {
    this.defaults = defaults;
    this.render = render;
    this.gesture = '';
    this.timer = 0;
    this.view = this.read();
    addEventListener('popstate', () => {
      clearTimeout(this.timer);
      this.gesture = '';
      this.view = this.read();
      render();
    });
  }

  /** @returns {View} */
  read() {
    const given = [...new URLSearchParams(location.hash.slice(1))];
    return {...this.defaults, ...Object.fromEntries(given.filter(([key]) => key in this.defaults))};
  }

  address() {
    const changed = Object.entries(this.view).filter(([key, value]) => value !== this.defaults[key]);
    return '#' + new URLSearchParams(changed);
  }

  /**
   * Changes in a row that name the same gesture, such as typing, are one step
   * for Back. Browsers limit the rate of history updates, so those are delayed.
   * @param {Partial<View>} changes
   */
  go(changes, gesture = '') {
    const before = this.address(), replace = () => history.replaceState(null, '', this.address());
    const continues = gesture && gesture === this.gesture;
    if (this.gesture && !continues) replace();
    this.view = {...this.view, ...changes};
    if (this.address() !== before) {
      clearTimeout(this.timer);
      if (continues) this.timer = setTimeout(replace, 100);
      else history.pushState(null, '', this.address());
      this.gesture = gesture;
    }
    this.render();
  }
}
