// A user of the viewer, who knows only what is on the screen: the text of the
// document, and the labels and pixels of its canvases.
'use strict';

const {execFileSync} = require('child_process');
const fs = require('fs');
const path = require('path');
const {pathToFileURL} = require('url');
const {Chromium} = require('../../support/chromium.js');

/** @typedef {import('../../support/chromium.js').Point} Point */

const PAGES_PROGRAM = path.join(__dirname, '../../../build/tests/lib/viewer/pages');

// Notes the text that is drawn on each canvas. Setting its width clears one.
const NOTE_LABELS = `{
  const pen = CanvasRenderingContext2D.prototype, {fillText} = pen;
  const width = Object.getOwnPropertyDescriptor(HTMLCanvasElement.prototype, 'width');
  pen.fillText = function(text, x, y) {
    this.canvas.labels.push({text, x, y});
    fillText.call(this, text, x, y);
  };
  Object.defineProperty(HTMLCanvasElement.prototype, 'width', {...width, set(value) {
    this.labels = [];
    width.set.call(this, value);
  }});
}`;

/** @type {(name: string) => string} writes a page into the current folder, once */
function writePage(name) {
  const file = path.resolve(`${name}.html`);
  if (!fs.existsSync(file)) fs.writeFileSync(file, execFileSync(PAGES_PROGRAM, [name], {maxBuffer: Infinity}));
  return file;
}

class User {
  #visits = 0;

  /** @param {Chromium} browser */
  constructor(browser) {
    this.browser = browser;
  }

  static async start() {
    const browser = await Chromium.start();
    await browser.send('Page.addScriptToEvaluateOnNewDocument', {source: NOTE_LABELS});
    return new User(browser);
  }

  /** @param {string} address the name of a page, and perhaps a fragment */
  async open(address, {width = 1280, height = 800, scheme = 'light'} = {}) {
    const [, name, fragment] = /^(\w+)(.*)/.exec(address) ?? [];
    await this.browser.send('Emulation.setDeviceMetricsOverride', {width, height, deviceScaleFactor: 1, mobile: false});
    await this.browser.send('Emulation.setEmulatedMedia', {features: [{name: 'prefers-color-scheme', value: scheme}]});
    await this.browser.open(`${pathToFileURL(writePage(name))}?${++this.#visits}${fragment}`);
  }

  /** Evaluates an expression once the page has been painted. @param {string} expression */
  look(expression) {
    return this.browser.evaluate(
        `new Promise(painted => requestAnimationFrame(() => setTimeout(painted))).then(() => ${expression})`);
  }

  /** @param {string} condition */
  async waitUntil(condition) {
    for (const deadline = Date.now() + 30000; !await this.look(condition);)
      if (Date.now() > deadline) throw new Error(`never true: ${condition}`);
  }

  /** @param {string} selector @returns {Promise<string[]>} of the visible elements */
  texts(selector) {
    return this.look(`[...document.querySelectorAll(${JSON.stringify(selector)})]
        .filter(element => element.checkVisibility())
        .map(element => element.innerText.replace(/\\s+/g, ' ').trim()).filter(Boolean)`);
  }

  /** @param {string} selector */
  async text(selector) {
    return (await this.texts(selector)).join('|');
  }

  /** @param {string} selector @param {string} text that the element starts with
   * @returns {Promise<Point>} a fraction of the way across it */
  point(selector, text = '', fraction = 0.5) {
    return this.look(`{
      const element = [...document.querySelectorAll(${JSON.stringify(selector)})]
          .find(element => element.textContent.startsWith(${JSON.stringify(text)}));
      element.scrollIntoView({block: 'nearest'});
      const {x, y, width, height} = element.getBoundingClientRect();
      return [x + width * ${fraction}, y + height / 2];
    }`);
  }

  /** @param {string} selector */
  async click(selector, text = '') {
    await this.browser.click(await this.point(selector, text));
  }

  /** @param {string[]} keys */
  async press(...keys) {
    for (const key of keys) await this.browser.press(key);
  }

  async back() {
    await this.browser.evaluate(
        `new Promise(done => (addEventListener('popstate', () => done()), history.back()))`);
  }

  /** @returns {Promise<{text: string, x: number, y: number}[]>} of the flame graph */
  labels() {
    return this.look(`document.getElementById('flame').labels`);
  }

  /** The flame graph's labels, with "/" between rows. */
  async graph() {
    const labels = await this.labels();
    return labels.map(({text, y}, i) => (!i ? '' : y === labels[i - 1].y ? ' ' : ' / ') + text).join('');
  }

  /** @param {string} name @returns {Promise<Point>} in the first frame with that label */
  async frame(name) {
    const label = (await this.labels()).find(({text}) => text === name);
    if (!label) throw new Error(`the graph does not show ${name}`);
    const {x, y} = await this.look(`document.getElementById('flame').getBoundingClientRect().toJSON()`);
    return [x + label.x - 2, y + label.y];
  }

  /** @param {Point} point on a canvas @returns {Promise<number[]>} red, green, blue and alpha */
  color([x, y]) {
    return this.look(`{
      const canvas = document.elementFromPoint(${x}, ${y}), box = canvas.getBoundingClientRect();
      const column = (${x} - box.x) * canvas.width / box.width, row = (${y} - box.y) * canvas.height / box.height;
      return [...canvas.getContext('2d').getImageData(column, row, 1, 1).data];
    }`);
  }
}

module.exports = {User, writePage};
