// Opens a page in headless Chromium and takes steps in it, as a user would.  It
// fails if the page throws, or asks the network for anything.
//
// usage: node browser.js PAGE STEP...
// steps: move X,Y  click X,Y  type TEXT  key NAME  print EXPRESSION  shot FILE
// X,Y is an expression that gives a point in the window.
'use strict';

const {spawn} = require('child_process');
const fs = require('fs');
const os = require('os');
const {pathToFileURL} = require('url');

const folder = fs.mkdtempSync(os.tmpdir() + '/browser-');
const chromium = spawn('chromium', [
  '--headless', '--disable-gpu', '--disable-quic', '--no-first-run',
  '--disable-background-networking', '--disable-component-update',
  '--disable-sync', '--remote-debugging-pipe', '--window-size=1200,900',
  `--user-data-dir=${folder}`, ...process.getuid() ? [] : ['--no-sandbox'],
], {stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe']});

/** @type {Map<number | string, (result: any) => void>} */
const waiting = new Map();
let lastId = 0, unread = '';
/** @type {string | undefined} */
let sessionId;

/** @type {(text: string) => void} */
function complain(text) {
  console.error(text);
  process.exitCode = 1;
}

/** @type {(message: any) => void} */
function receive({id, method, params, result, error}) {
  if (error) complain(error.message);
  if (method === 'Runtime.exceptionThrown')
    complain(params.exceptionDetails.exception.description);
  if (method === 'Network.requestWillBeSent' && params.type !== 'Document')
    complain(`the page asked for ${params.request.url}`);
  waiting.get(id ?? method)?.(result);
}

/** @type {(key: number | string) => Promise<any>} */
const answerTo = key => new Promise(resolve => waiting.set(key, resolve));

/** @type {(method: string, params?: object) => Promise<any>} */
function send(method, params = {}) {
  const id = ++lastId;
  chromium.stdio[3].write(JSON.stringify({id, method, params, sessionId}) + '\0');
  return answerTo(id);
}

/** @type {(expression: string) => Promise<any>} */
async function evaluate(expression) {
  const {result, exceptionDetails} = await send(
      'Runtime.evaluate', {expression, returnByValue: true, awaitPromise: true});
  if (exceptionDetails) complain(result.description);
  return result.value;
}

/** @type {(point: string, ...types: string[]) => Promise<void>} */
async function mouse(point, ...types) {
  const [x, y] = await evaluate(`[${point}].flat()`);
  await send('Input.dispatchMouseEvent', {type: 'mouseMoved', x, y});
  for (const type of types)
    await send('Input.dispatchMouseEvent', {type, x, y, button: 'left', clickCount: 1});
}

/** @type {Record<string, (argument: string) => Promise<any>>} */
const steps = {
  move: point => mouse(point),
  click: point => mouse(point, 'mousePressed', 'mouseReleased'),
  type: text => send('Input.insertText', {text}),
  key: key => send('Input.dispatchKeyEvent', {type: 'keyDown', key}),
  print: async expression => console.log(await evaluate(expression)),
  shot: async file => fs.writeFileSync(
      file, (await send('Page.captureScreenshot')).data, 'base64'),
};

/** @type {(page: string, words: string[]) => Promise<void>} */
async function visit(page, words) {
  const {targetId} = await send('Target.createTarget', {url: 'about:blank'});
  ({sessionId} = await send('Target.attachToTarget', {targetId, flatten: true}));
  for (const domain of ['Page', 'Runtime', 'Network'])
    await send(`${domain}.enable`);
  await Promise.all([
    answerTo('Page.loadEventFired'),
    send('Page.navigate', {url: pathToFileURL(page).href}),
  ]);
  while (words.length) await steps[words.shift()](words.shift());
  sessionId = undefined;
  await send('Browser.close');
}

chromium.stdio[4].setEncoding('utf8').on('data', text => {
  const messages = (unread + text).split('\0');
  unread = messages.pop();
  messages.forEach(message => receive(JSON.parse(message)));
});
chromium.on('close', status => {
  if (status) complain(`chromium exited with status ${status}`);
  fs.rmSync(folder, {recursive: true, force: true, maxRetries: 5});
});
visit(process.argv[2], process.argv.slice(3));
