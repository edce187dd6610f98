// Drives one tab of headless Chromium over its debugging pipe, with the input
// events that a user's mouse and keyboard would send.
'use strict';

const {spawn} = require('child_process');
const {once} = require('events');
const fs = require('fs');
const os = require('os');

/** @typedef {[x: number, y: number]} Point in the window */

/** @type {Record<string, number>} a key acts on a control only if it has its code */
const KEY_CODES = {
  Backspace: 8, Tab: 9, Enter: 13, Escape: 27, ' ': 32, PageUp: 33, PageDown: 34,
  End: 35, Home: 36, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40,
};
const SHIFT = 8;

class Chromium {
  /** @type {string[]} what pages threw, and what they asked of the network */
  problems = [];
  /** @type {Map<number | string, (message: any) => void>} by id or event name */
  #waiting = new Map();
  #lastId = 0;
  /** @type {string | undefined} */
  #sessionId;
  #folder = fs.mkdtempSync(os.tmpdir() + '/browser-');
  #process = spawn('chromium', [
    '--headless', '--disable-gpu', '--disable-quic', '--no-first-run',
    '--disable-background-networking', '--disable-component-update',
    '--disable-sync', '--disable-smooth-scrolling', '--remote-debugging-pipe',
    '--window-size=1200,900', `--user-data-dir=${this.#folder}`,
    ...process.getuid?.() === 0 ? ['--no-sandbox'] : [],
  ], {stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe']});
  #closed = once(this.#process, 'close');

  static async start() {
    const browser = new Chromium();
    let unread = '';
    const output = /** @type {import('stream').Readable} */ (browser.#process.stdio[4]);
    output.setEncoding('utf8').on('data', text => {
      const messages = (unread + text).split('\0');
      unread = messages.pop() ?? '';
      messages.forEach(message => browser.#receive(JSON.parse(message)));
    });
    const {targetId} = await browser.send('Target.createTarget', {url: 'about:blank'});
    browser.#sessionId = (await browser.send('Target.attachToTarget', {targetId, flatten: true})).sessionId;
    for (const domain of ['Page', 'Runtime', 'Network']) await browser.send(`${domain}.enable`);
    return browser;
  }

  /** @param {any} message */
  #receive(message) {
    const {id, method, params} = message;
    if (method === 'Runtime.exceptionThrown')
      this.problems.push(params.exceptionDetails.exception.description);
    if (method === 'Network.requestWillBeSent' && params.type !== 'Document')
      this.problems.push(`the page asked for ${params.request.url}`);
    this.#waiting.get(id ?? method)?.(message);
  }

  /** @param {number | string} key @returns {Promise<any>} */
  async #answerTo(key) {
    const answer = new Promise(resolve => this.#waiting.set(key, resolve));
    const ended = this.#closed.then(() => ({error: {message: 'Chromium has exited'}}));
    const {result, error} = await Promise.race([answer, ended]);
    if (error) throw new Error(error.message);
    return result;
  }

  /** @param {string} method of the DevTools protocol */
  send(method, params = {}) {
    const id = ++this.#lastId, input = /** @type {import('stream').Writable} */ (this.#process.stdio[3]);
    input.write(JSON.stringify({id, method, params, sessionId: this.#sessionId}) + '\0');
    return this.#answerTo(id);
  }

  /** @param {string} expression */
  async evaluate(expression) {
    const {result, exceptionDetails} = await this.send(
        'Runtime.evaluate', {expression, returnByValue: true, awaitPromise: true});
    if (exceptionDetails) throw new Error(result.description);
    return result.value;
  }

  /** Loads a page. Its URL must differ from the last in more than the fragment.
   * @param {string} url */
  async open(url) {
    await Promise.all([this.#answerTo('Page.loadEventFired'), this.send('Page.navigate', {url})]);
  }

  /** @param {string} type @param {Point} point */
  mouse(type, [x, y], more = {}) {
    return this.send('Input.dispatchMouseEvent', {type, x, y, ...more});
  }

  /** @param {Point} point */
  async click(point, times = 1) {
    await this.mouse('mouseMoved', point);
    for (let clickCount = 1; clickCount <= times; clickCount++)
      for (const type of ['mousePressed', 'mouseReleased'])
        await this.mouse(type, point, {button: 'left', clickCount});
  }

  /** @param {Point} from @param {Point} to */
  async drag(from, to) {
    const held = {button: 'left', clickCount: 1};
    await this.mouse('mousePressed', from, held);
    await this.mouse('mouseMoved', [(from[0] + to[0]) / 2, to[1]], held);
    await this.mouse('mouseMoved', to, held);
    await this.mouse('mouseReleased', to, held);
  }

  /** @param {string} name a character, or a name such as "Enter" or "Shift+Tab" */
  async press(name) {
    const key = name.replace(/^Shift\+/, ''), text = key === 'Enter' ? '\r' : key.length === 1 ? key : '';
    const event = {key, modifiers: key === name ? 0 : SHIFT, windowsVirtualKeyCode: KEY_CODES[key]};
    await this.send('Input.dispatchKeyEvent', {type: 'keyDown', text, ...event});
    await this.send('Input.dispatchKeyEvent', {type: 'keyUp', ...event});
  }

  /** @param {string} file */
  async saveScreenshot(file) {
    fs.writeFileSync(file, (await this.send('Page.captureScreenshot')).data, 'base64');
  }

  async close() {
    this.#sessionId = undefined;
    // Chromium may exit before it answers.
    this.send('Browser.close').catch(() => {});
    const [status] = await this.#closed;
    fs.rmSync(this.#folder, {recursive: true, force: true, maxRetries: 5});
    if (status) throw new Error(`chromium exited with status ${status}`);
  }
}

module.exports = {Chromium};
