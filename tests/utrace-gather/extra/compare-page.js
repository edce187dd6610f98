// What compare's page shows. Run it beside the pages that compare-page.c makes.
'use strict';

const assert = require('assert').strict;
const {after, afterEach, before, test} = require('node:test');
const {User} = require('../../lib/viewer/user.js');

/** @type {User} */
let user;

before(async () => user = await User.start());
after(() => user.browser.close());
afterEach(() => assert.deepEqual(user.browser.problems.splice(0), []));

/** @type {(selector: string, expected: string) => Promise<void>} */
const shows = async (selector, expected) => assert.equal(await user.text(selector), expected);

/** @type {(expected: string) => Promise<void>} */
const lists = async expected => assert.equal((await user.text('h3')).replace(/ h\w+ \S+%/g, ''), expected);

test('verdicts and warnings come first, then the events by their change in time', async () => {
  await user.open('plain');
  assert.match(await user.text('#verdict'), /^Total: faster, .* µs to .* µs, -\d/);
  await shows('.warning', "lonely is left out: it has no loops of 'b'");
  await shows('#rows td:nth-child(-n+2)', "cube|slower|gears|faster|lonely|left out: it has no loops of 'b'");
  await lists('gears [2]|cube [6]|gears [3]');
  await shows('section td', 'ubwc|y|n');
  assert.ok((await user.texts('li')).includes('width=256'));
  await user.open('few');
  await shows('#verdict, #count', 'Total: not tested|No event changed significantly.');
  assert.match(await user.text('.warning'), /too few loops/);
});

test('sorting and filtering are undone by Back, controls included', async () => {
  await user.open('plain');
  await user.click('th button', 'Helped');
  await shows('#rows button', 'gears|cube|lonely');
  await user.click('#rows button', 'gears');
  await lists('gears [2]|gears [3]');
  await user.press('Tab', 'ArrowDown');
  await lists('gears [3]');
  await shows('#count', '1 of 3 events');
  for (let step = 0; step < 3; step++) await user.back();
  await shows('#rows button', 'cube|gears|lonely');
  assert.equal(await user.look(`[...document.querySelectorAll('select')].map(e => e.value).join()`), ',,time');
  await user.open('plain#order=index&sort=constructor&workload=gone&page=-4&dot=zz');
  await lists('cube [6]|gears [2]|gears [3]');
});

test('search is for plain text, and Esc clears only the search', async () => {
  await user.open('plain#effect=hurt');
  await user.press('/', ...'[6] ');
  await lists('cube [6]');
  await user.press('Escape');
  await lists('cube [6]|gears [3]');
  await user.press(...'UBWC=y');
  await shows('mark', 'ubwc=y');
  await user.press(...'.*');
  await shows('#count', '0 of 3 events');
});

test('the pointer and the keyboard read values off a plot', async () => {
  await user.open('plain#search=[6]');
  const times = /** @type {number[]} */ (await user.look('data.events[0].b.measurements_ns'));
  const [least, most] = [Math.min(...times), Math.max(...times)].map(ns => ns.toLocaleString('en'));
  await user.browser.mouse('mouseMoved', await user.point('svg.hurt', '', 0.99));
  assert.match(await user.text('#tooltip'), /^b, measurement 3: [\d,]+ ns$/);
  assert.ok((await user.text('#tooltip')).endsWith(`${times[2].toLocaleString('en')} ns`));
  await user.click('svg');
  assert.match(await user.text('.reading'), /^a, measurement \d/);
  await user.press('Tab', 'ArrowRight');
  assert.match(await user.text('.reading'), RegExp(`^b, .*: ${least} ns`));
  await user.press(...Array(6).fill('ArrowRight'));
  await user.waitUntil('location.hash.endsWith(fragment.view.dot)');
  await user.open('plain' + await user.look('location.hash'));
  assert.match(await user.text('.reading'), RegExp(`^b, .*: ${most} ns`));
});

test('hostile names stay text, and every event is on some page', async () => {
  await user.open('hostile');
  const zeros = '0'.repeat(60);
  await shows('#rows button', `<img src=x>"'&ÿ${zeros}`);
  await shows('section:first-child td', `constructor|</script><!--a${zeros}|</script><!--b${zeros}`);
  const first = await user.texts('h3');
  await user.click('#next');
  await shows('#count', '36 of 36 events; page 2 of 2');
  assert.equal(new Set([...first, ...await user.texts('h3')]).size, 36);
});

test('nothing overflows a narrow or a wide window, in light or dark', async () => {
  for (const [page, width, scheme] of /** @type {const} */ (
      [['plain', 400, 'light'], ['hostile', 400, 'dark'], ['hostile', 800, 'light']])) {
    await user.open(page, {width, scheme});
    assert.deepEqual(await user.look(`[...document.querySelectorAll('html, td, th, h1, h3, p, li')]
        .filter(element => element.scrollWidth > element.clientWidth + 1)
        .map(element => element.outerHTML.slice(0, 80))`), [], page);
    assert.equal(await user.look('getComputedStyle(document.body).backgroundColor'),
        scheme === 'dark' ? 'rgb(22, 24, 29)' : 'rgb(255, 255, 255)');
  }
});
