// What the viewer shows, for the profiles of pages.c. Run it in an empty folder.
//
// usage: node cases.js [PART PARTS]
// With those, it runs only every PARTS-th case, starting at number PART.
'use strict';

const assert = require('assert').strict;
const fs = require('fs');
const {after, afterEach, before, test: register} = require('node:test');
const {User, writePage} = require('./user.js');

const WHOLE_GRAPH = 'all / main start_thread / serve walk Scavenge / ' +
    'hot (anonymous) walk Scavenge memcpy / ArrayPush sys_write memcpy walk memcpy';
// Wide enough for whole labels in any font.
const WIDE = {width: 1900};

const [part = 0, parts = 1] = process.argv.slice(2).map(Number);
let count = 0;

/** @type {(name: string, body: () => void | Promise<void>) => void} */
function test(name, body) {
  if (count++ % parts === part) register(name, body);
}

/** @type {User} */
let user;

before(async () => user = await User.start());
after(() => user.browser.close());
afterEach(() => assert.deepEqual(user.browser.problems.splice(0), []));

/** @type {(selector: string, expected: string) => Promise<void>} */
const shows = async (selector, expected) => assert.equal(await user.text(selector), expected);

/** @type {(expected: string) => Promise<void>} */
const graphIs = async expected => assert.equal(await user.graph(), expected);

/** @type {(name: string, times?: number) => Promise<void>} */
const clickFrame = async (name, times) => user.browser.click(await user.frame(name), times);

/** @type {(point: import('./user.js').Point, expected: number) => Promise<void>} */
async function colorIs(point, expected) {
  const color = await user.color(point);
  assert.ok([16, 8, 0].every((shift, i) => Math.abs(color[i] - (expected >> shift & 255)) <= 2), `${color}`);
}

const isChecked = (/** @type {string} */ id) => user.look(`document.getElementById('${id}').checked`);
const scrollTop = () => user.look(`document.getElementById('graph').scrollTop`);
const lineRows = () => user.texts('#source tr:has(td)');

async function scrollGraph() {
  await user.browser.mouse('mouseWheel', await user.point('#graph'), {deltaX: 0, deltaY: 200});
  await user.waitUntil(`document.getElementById('graph').scrollTop >= 200`);
}

test('opens with threads, kinds, notes and the heaviest functions', async () => {
  await user.open('service', WIDE);
  await graphIs(WHOLE_GRAPH);
  await shows('h1, #totals, .warning', 'node server.js|cpu-clock · 1.00 s · 1,000 samples|3 samples were lost.');
  await shows('#threads .lane', 'All threads 100.00%|node 100 80.00%|V8Worker 101 20.00%');
  await shows('#legend', 'JavaScript 43.00% V8 10.00% garbage collection 28.00% native 6.00% kernel 13.00%');
  assert.match(await user.text('#details'), /Sampled at 1000 Hz.* 34.00% memcpy libc.so.6 30.00% hot hot.js:6/);
});

test('a thread is left out by its box, and shown alone by its name', async () => {
  await user.open('service', WIDE);
  await user.click('#threads .lane:last-child input');
  assert.match(await user.graph(), /^all \/ main \/ serve walk \//);
  await shows('#totals', 'cpu-clock · 800 ms · 800 samples');
  await user.click('#threads button', 'V8Worker');
  await graphIs('all / start_thread / Scavenge / memcpy');
  await user.click('#threads .lane:last-child input');
  await graphIs('No samples here');
  await user.click('#threads button', 'All threads');
  await graphIs(WHOLE_GRAPH);
});

test('the strip shows when each thread ran, and in what kind of code', async () => {
  await user.open('service');
  const at = (/** @type {number} */ row, /** @type {number} */ ms) =>
      user.point(`#threads .lane:nth-child(${row}) canvas`, '', ms / 800);
  await colorIs(await at(2, 150), 0xf7d154);
  await colorIs(await at(2, 450), 0xc3a6e8);
  await colorIs(await at(3, 200), 0x8fd19e);
  assert.equal((await user.color(await at(3, 400)))[3], 0);
});

test('a drag chooses a time, in one step for Back', async () => {
  await user.open('service', WIDE);
  await user.browser.drag(await user.point('#ruler', '', 420 / 800), await user.point('#ruler', '', 520 / 800));
  await graphIs('all / main / serve / (anonymous) / sys_write');
  assert.match(await user.text('#totals'), / (99|100|101) samples/);
  await user.click('#time-zoom');
  await colorIs(await user.point('#threads .lane:nth-child(2) canvas', '', 0.05), 0xc3a6e8);
  await user.back();
  await user.back();
  await graphIs(WHOLE_GRAPH);
});

test('the keys choose a time too', async () => {
  await user.open('service');
  await user.press('t', 'ArrowRight', 'ArrowRight', 'ArrowRight', '-');
  await shows('#range-text', '40.0 ms, from 0.1000 s to 0.1400 s');
  await user.press('Enter');
  await shows('#totals', 'cpu-clock · 80.0 ms · 80 samples');
  await user.press('Escape');
  await shows('#totals', 'cpu-clock · 1.00 s · 1,000 samples');
});

test('a mark chooses its time and its thread', async () => {
  await user.open('service');
  await user.browser.click(await user.point('#mark-track', '', 0.25));
  await graphIs('all / main / serve / hot / ArrayPush');
  await shows('#totals', 'cpu-clock · 400 ms · 400 samples');
  await user.press('m');
  await graphIs('all / main / serve / cold');
  assert.equal(await user.look(`document.getElementById('marks').selectedOptions[0].text`),
      'Short stall: 2.00 ms at 0.590 s');
  await user.click('#time-reset');
  await shows('#totals', 'cpu-clock · 800 ms · 800 samples');
});

test('a frame shows its source lines, callers and callees', async () => {
  await user.open('service');
  await clickFrame('hot');
  assert.match(await user.text('#details'), /^hot \/app\/hot.js:6 · JavaScript Total 40.00% \(400 ms\), self 30.00%/);
  assert.deepEqual((await lineRows()).slice(0, 4), [
    '6 function hot(list) {', '7 for (let i = 0; i < 1e6; i++) {',
    '30.00% 30.00% 8 const root = Math.sqrt(i);', '10.00% 9 list.push(root);']);
  await shows('#details .list', '40.00% serve server.js:10|10.00% ArrayPush node');
  await user.click('#details button', 'serve');
  assert.deepEqual(await lineRows(), ['60.00% 12']);
  await user.click('#details button', 'main');
  assert.equal(await user.look(`document.querySelector('td.code').textContent`), 'function main() {');
});

test('source lines far from any sample are not in the file', () => {
  const page = fs.readFileSync(writePage('service'), 'utf8');
  assert.ok(page.includes('list.push(root)') && !page.includes('secret'));
});

test('recursion counts once in totals, calls and lines', async () => {
  await user.open('service');
  await clickFrame('walk');
  assert.match(await user.text('#details'), /Total 20.00% \(200 ms\), self 12.00%/);
  await shows('#details .list',
      '20.00% main hot.js:1 12.00% walk tree.js:1|12.00% walk tree.js:1 8.00% Scavenge node');
  assert.deepEqual(await lineRows(), ['20.00% 12.00% 4']);
});

test('own language only charges other code to its caller and line, and keeps the zoom', async () => {
  await user.open('service', WIDE);
  await user.click('label', ' JavaScript only');
  await graphIs('all / main [garbage collection] / serve walk / hot (anonymous) walk / walk');
  await clickFrame('hot', 2);
  assert.equal((await lineRows())[3], '10.00% 10.00% 9 list.push(root);');
  await user.press('o');
  await graphIs('all / main / serve / hot / ArrayPush');
});

test('an inverted frame has the kind of its own function', async () => {
  await user.open('service', WIDE);
  await user.press('i');
  assert.match(await user.graph(), /^all \/ memcpy hot sys_write walk ArrayPush \/ Scavenge \S+ serve/);
  await colorIs(await user.frame('memcpy'), 0xf2a488);
  await user.browser.mouse('mouseMoved', await user.frame('memcpy'));
  assert.match(await user.text('#tooltip'), /^memcpy libc.so.6 native On this path: 34.00% \(340 ms\)/);
});

test('the table sorts by any column, in both directions', async () => {
  await user.open('service');
  await user.click('button', 'Functions');
  const first = async () => (await user.texts('#rows tr'))[0];
  assert.equal(await first(), '34.00% 340 ms 34.00% 340 ms memcpy libc.so.6');
  await user.click('th button', 'Total');
  assert.equal(await first(), '80.00% 800 ms main hot.js:1');
  await user.press('Enter');
  assert.match(await first(), /cold/);
  await user.click('th button', 'Function');
  assert.match(await first(), /\(anonymous\)/);
  await shows('th[aria-sort=ascending]', 'Function');
  await user.press('f', 'ArrowDown', 'ArrowDown');
  await shows('#details h2', 'ArrayPush');
  await user.press('Enter', 'Enter');
  await graphIs('all / … 2 more frames / hot / ArrayPush');
});

test('search is for plain text in names and files', async () => {
  await user.open('service');
  for (const [text, expected] of [
    ['[kernel]', '1 function, 13.00%'], ['(anonymous)', '1 function, 19.00%'],
    ['hot.js:6', '1 function, 40.00%'], ['hot.js:9', '1 function, 40.00%'],
    ['hot.js:60', '1 function, 1.00%'], ['Walk ', '1 function, 20.00%'],
    ['hot.js', '3 functions, 80.00%'], ['.*', 'No match'],
  ]) {
    await user.press('/');
    await user.browser.send('Input.insertText', {text});
    await shows('#matches', expected);
    await user.press('Escape');
  }
});

test('matches are counted and stepped through', async () => {
  await user.open('service');
  await user.press('/', ...'hot.js', 'Enter');
  await shows('#matches, #details h2', '1 of 3 functions, 80.00%|hot');
  await user.press('Enter');
  await shows('#matches, #details h2', '2 of 3 functions, 80.00%|cold');
  await user.press('Shift+Enter', 'Shift+Enter');
  await shows('#matches, #details h2', '3 of 3 functions, 80.00%|main');
});

test('Esc in the search box clears it and keeps the zoom', async () => {
  await user.open('service');
  await clickFrame('hot', 2);
  await user.press('/', 'x', 'Escape');
  await shows('#matches', '');
  await graphIs('all / main / serve / hot / ArrayPush');
});

test('stepping to a match that is too narrow to see brings it into view', async () => {
  await user.open('deep#search=cold');
  await user.press('n');
  assert.match(await user.graph(), /cold$/);
});

test('Back restores the graph and the controls together', async () => {
  await user.open('service', WIDE);
  await user.click('#invert');
  await user.press('o', '/', ...'walk');
  await user.back();
  assert.equal(await user.look(`document.getElementById('search').value`), '');
  await user.back();
  assert.deepEqual([await isChecked('invert'), await isChecked('own')], [true, false]);
  await user.back();
  assert.equal(await isChecked('invert'), false);
  await graphIs(WHOLE_GRAPH);
});

test('a link shows the same view', async () => {
  await user.open('service');
  await user.press('m', 'o', 'i', 'ArrowDown', 'ArrowDown', 'Enter', '/', ...'s &#');
  await user.waitUntil(`location.hash.includes('%23')`);
  const seen = async () => [await user.graph(), await user.text('body')], before = await seen();
  await user.open(`service${await user.look('location.hash')}`);
  assert.deepEqual(await seen(), before);
  assert.equal(before[0], 'all / hot / serve / main');
});

test('a damaged fragment shows the whole profile', async () => {
  await user.open('service#profile=9&range=x-&window=5-1&zoom=99.z&func=1e9&frame=.&sort=%&tab=?', WIDE);
  await graphIs(WHOLE_GRAPH);
});

test('the arrow keys walk the graph', async () => {
  await user.open('service', WIDE);
  await user.press('ArrowDown', 'ArrowDown', 'ArrowDown', 'ArrowRight');
  await shows('#details h2', '(anonymous)');
  await user.press('Enter');
  await graphIs('all / main / serve / (anonymous) / sys_write memcpy');
  await user.press('Backspace');
  assert.match(await user.graph(), /^all \/ main \/ serve \/ hot \(anonymous\)/);
  await user.press('Escape');
  await graphIs(WHOLE_GRAPH);
  await user.press('?', 'i');
  await shows('dialog h2', 'Keys');
  await user.press('Escape');
  await shows('dialog h2', '');
  await graphIs(WHOLE_GRAPH);
});

test('a deep zoom folds its callers', async () => {
  await user.open('deep#search=hot');
  await user.press('n', 'Enter');
  await graphIs('all / … 300 more frames / walk / hot');
});

test('scrolling hides the tooltip, and a new graph starts at its top', async () => {
  await user.open('deep');
  await user.browser.mouse('mouseMoved', await user.point('#graph'));
  assert.match(await user.text('#tooltip'), /^walk/);
  await user.look(`document.getElementById('graph').scrollBy(0, 5)`);
  await shows('#tooltip', '');
  await scrollGraph();
  await user.click('#invert');
  assert.equal(await scrollTop(), 0);
  await clickFrame('walk', 2);
  await scrollGraph();
  await user.click('#reset');
  assert.equal(await scrollTop(), 0);
});

test('a baseline colours the graph and lists the changes per run', async () => {
  await user.open('changed');
  assert.match(await user.text('#details'), /450 ms → 500 ms per run \(\+11.11%, slower\)/);
  assert.equal((await user.texts('#details .list'))[0],
      '+100 ms hot hot.js:6 -40.0 ms walk tree.js:1 -11.0 ms removed tree.js:9');
  await colorIs(await user.frame('hot'), 0xf4604f);
  await colorIs(await user.frame('start_thread'), 0xd9dce1);
  const [red, , blue] = await user.color(await user.frame('walk'));
  assert.ok(blue > red + 50);
  await user.press('f', 'o');
  assert.deepEqual((await user.texts('#rows tr')).slice(0, 2), [
    '+100 ms +100 ms 100 ms 200 ms hot hot.js:6', '-11.0 ms -11.0 ms 11.0 ms 0 removed tree.js:9']);
  await user.press('d', 'g');
  await colorIs(await user.frame('hot'), 0xf7d154);
});

test('several profiles share the strip, and a span counts for its part', async () => {
  await user.open('spans#range=0.5-0.8&threads=101');
  await colorIs(await user.point('#threads .lane:last-child canvas', '', 0.4), 0xe05040);
  await colorIs(await user.point('#threads .lane:last-child canvas', '', 0.9), 0x40a060);
  await shows('#totals', 'Holding · 50.0 ms · 1 span');
  await user.click('button', 'Waiting');
  await shows('#totals', 'Waiting · 250 ms · 1 span');
  await graphIs('all / serve / cold');
  await shows('nav label', 'Inverted');
});

test('a profile without times has no strip, and large weights stay exact', async () => {
  await user.open('folded#range=0-1');
  await shows('#totals, #timeline, #time-bar', '8,000,000,001 samples');
});

test('frames that share a name show their places', async () => {
  await user.open('folded', WIDE);
  await graphIs('all / main / (anonymous) server.js:20 (anonymous) server.js:30');
});

test('a minified line is cut between two characters', async () => {
  await user.open('deep');
  await clickFrame('walk');
  assert.equal((await lineRows())[0], `1 ${'0'.repeat(239)}…`);
});

test('an empty profile says so, whatever is pressed', async () => {
  await user.open('empty');
  await user.press('ArrowDown', 'Enter', 'n', 'm', 'o', 'i', 'p', 'f', 'ArrowDown', 'Enter');
  await graphIs('No samples here');
});

test('markup, quotes and bad UTF-8 stay text', async () => {
  const name = '</script><!--<script>"\'\\<img src=x>&amp;ÿé';
  await user.open('hostile', WIDE);
  await graphIs(`all / ${name}`);
  await clickFrame(name);
  await shows('h1, .warning, #details h2, td.code', Array(4).fill(name).join('|'));
  assert.ok((await user.texts('#threads button')).includes(`${name} 7`));
  await user.press('f', '/', ...'<img');
  assert.ok((await user.text('#rows')).includes(name));
  assert.deepEqual(await user.look(`[document.title, document.images.length]`), [name, 0]);
});

test('nothing sticks out of a window of 400 pixels', async () => {
  for (const address of ['service#func=3', 'changed#tab=table', 'hostile#func=1&search=x', 'spans#range=0-0.1']) {
    await user.open(address, {width: 400});
    assert.deepEqual(await user.look(`[...document.querySelectorAll('body, button, input, th, canvas')]
        .filter(element => !element.closest('#source') &&
            (element.getBoundingClientRect().right > 400 || element === document.body && element.scrollWidth > 400))
        .map(element => element.outerHTML.slice(0, 80))`), [], address);
  }
});

test('the page follows the light or dark scheme', async () => {
  for (const [scheme, colors] of [['light', '255 27'], ['dark', '22 228']]) {
    await user.open('service', {scheme});
    assert.equal(await user.look(`['backgroundColor', 'color']
        .map(key => getComputedStyle(document.body)[key].match(/\\d+/)).join(' ')`), colors);
  }
});

test('a million samples fit in 15 MB, and the table reaches its last row', async () => {
  assert.ok(fs.statSync(writePage('large')).size < 15e6);
  await user.open('large#tab=table&sort=name');
  assert.match(await user.text('#totals'), /1,000,000 samples/);
  await user.press('End');
  assert.match(await user.text('#rows [aria-current]'), /checkExpression999 /);
  await user.click('#rows tr[aria-current]');
  await shows('#details h2', 'checkExpression999');
});
