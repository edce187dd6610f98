// Prints, as JSON, the milliseconds that the viewer takes to open a million
// samples and to answer each kind of click. Run it in an empty folder.
'use strict';

const {User, writePage} = require('./user.js');

const ROUNDS = 5;

// From the release of the button to the end of the next frame.
const TIME_CLICK = `void (window.answered = new Promise(resolve => addEventListener('pointerup',
    ({timeStamp}) => requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp))),
    {once: true, capture: true})))`;

/** @type {(user: User, note: (name: string, ms: number) => void) => Promise<void>} */
async function runRound(user, note) {
  await user.open('large', {width: 1920, height: 1080});
  note('open', await user.look('performance.now()'));
  /** @type {[string, () => Promise<unknown>][]} */
  const clicks = [
    ['choose a frame', async () => user.browser.click(await user.frame('checkExpression0'))],
    ['zoom', () => user.click('#details button', 'Zoom')],
    ['reset the zoom', () => user.click('#reset')],
    ['leave out a thread', () => user.click('#threads .lane:nth-child(3) input')],
    ['invert', () => user.click('#invert')],
    ['own language only', () => user.click('#own')],
    ['show the table', () => user.click('#show-table')],
    ['sort by name', () => user.click('th button', 'Function')],
    ['choose a function', () => user.click('#rows tr:nth-child(5)')],
  ];
  for (const [name, click] of clicks) {
    // A person looks at the page between two clicks.
    await user.look('new Promise(done => setTimeout(done, 300))');
    await user.browser.evaluate(TIME_CLICK);
    await click();
    note(name, await user.browser.evaluate('answered'));
  }
  await user.press('g', 't', 'ArrowRight', '+', '+');
  await user.look(TIME_CLICK);
  await user.click('#time-zoom');
  note('zoom in on a time', await user.browser.evaluate('answered'));
  await user.look(TIME_CLICK);
  await user.click('#time-reset');
  note('show the whole time', await user.browser.evaluate('answered'));
}

async function main() {
  /** @type {Record<string, number[]>} */
  const times = {};
  writePage('large');
  const user = await User.start();
  try {
    for (let round = 0; round < ROUNDS; round++) await runRound(user, (name, ms) => (times[name] ??= []).push(ms));
  } finally {
    await user.browser.close();
  }
  if (user.browser.problems.length) throw new Error(user.browser.problems.join('\n'));
  console.log(JSON.stringify(times));
}

main();
