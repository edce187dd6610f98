// Opens a page in headless Chromium and takes steps in it, as a user would.  It
// fails if the page throws, or asks the network for anything.
//
// usage: node browser.js PAGE STEP...
// steps: move X,Y  click X,Y  type TEXT  key NAME  print EXPRESSION  shot FILE
// X,Y is an expression that gives a point in the window.
'use strict';

const {pathToFileURL} = require('url');
const {Chromium} = require('./chromium.js');

/** @type {(page: string, words: string[]) => Promise<void>} */
async function visit(page, words) {
  const browser = await Chromium.start();
  const locate = (/** @type {string} */ point) => browser.evaluate(`[${point}].flat()`);
  /** @type {Record<string, (argument: string) => Promise<unknown>>} */
  const steps = {
    move: async point => browser.mouse('mouseMoved', await locate(point)),
    click: async point => browser.click(await locate(point)),
    type: text => browser.send('Input.insertText', {text}),
    key: name => browser.press(name),
    print: async expression => console.log(await browser.evaluate(expression)),
    shot: file => browser.saveScreenshot(file),
  };
  try {
    await browser.open(pathToFileURL(page).href);
    for (let i = 0; i < words.length; i += 2) await steps[words[i]](words[i + 1]);
  } finally {
    await browser.close();
  }
  if (browser.problems.length) throw new Error(browser.problems.join('\n'));
}

visit(process.argv[2], process.argv.slice(3));
