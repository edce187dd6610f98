// Compares a profile with its baseline. The baseline has no threads or times,
// so changes are always those of the whole profile.
'use strict';

/**
 * Weights are for as many runs as the profile has, like all others in the page.
 * @typedef {{before: number, after: number, self: number, total: number, verdict: string}} Change
 */

const VERDICTS = ['', 'same', 'slower', 'faster'];
const [SLOWER_COLOR, FASTER_COLOR, SAME_COLOR] = [0xf4604f, 0x4a9df0, 0xd9dce1];

/** @type {(profile: Profile, ownOnly: boolean) => {list: Change[], largest: number}} */
const changesOf = cached((profile, ownOnly) => {
  const everyThread = new Uint8Array(profile.threads.length).fill(1);
  const now = tallyTree(profile, treeOf(profile, ownOnly), weighSamples(profile, everyThread, [0, Infinity]));
  const list = profile.funcs.map(({kind}, func) => {
    const [self, charged, total, verdict] = profile.baselines[func] ?? [0, 0, 0, 0];
    if (func >= profile.firstStandIn || func && ownOnly && !profile.kinds[kind].isOwn)
      return {before: 0, after: 0, self: 0, total: 0, verdict: ''};
    const before = (!func ? total : ownOnly ? charged : self) * profile.runs;
    const after = func ? now.self[func] : now.all;
    return {
      before, after, self: after - before,
      total: now.total[func] - total * profile.runs,
      verdict: VERDICTS[verdict],
    };
  });
  const largest = list.reduce((most, {self, verdict}, func) =>
      func && verdict !== 'same' ? Math.max(most, Math.abs(self)) : most, 0);
  return {list, largest};
});

/** @type {(change: Change) => number} 1 if slower, -1 if faster, 0 if within the noise */
const directionOf = ({verdict, self}) =>
    verdict ? +(verdict === 'slower') - +(verdict === 'faster') : Math.sign(self);

/** @type {(change: Change) => string} */
const classOfChange = change => ['better', 'muted', 'worse'][directionOf(change) + 1];

/** @type {(weight: number) => string} */
const formatChange = weight => (weight > 0 ? '+' : '') + formatWeight(weight);

/** @type {(change: Change) => string} */
function describeChange({before, after, self, verdict}) {
  const size = !before ? 'new' : !after ? 'gone' : (self > 0 ? '+' : '') + formatShare(self, before);
  const judgement = verdict === 'same' ? ', within the noise' : verdict && `, ${verdict}`;
  return `${formatWeight(before)} → ${formatWeight(after)} per run` + (self ? ` (${size}${judgement})` : '');
}

/**
 * A function that changed itself is strongly coloured. Its callers are tinted
 * by the change in their totals, which leads the eye down to it.
 * @type {(changes: NonNullable<Scene['changes']>, func: number) => string}
 */
function colorOfChange({list, largest}, func) {
  const change = list[func], direction = func && directionOf(change);
  const own = Math.min(1, Math.abs(change.self) / (largest || 1));
  const strength = direction && (change.verdict ? 0.45 + 0.55 * own : own);
  const tint = largest && 0.25 * Math.min(1, Math.abs(change.total) / largest);
  const isSlower = (strength >= tint ? direction : change.total) > 0;
  const target = isSlower ? SLOWER_COLOR : FASTER_COLOR, part = Math.max(strength, tint);
  const channels = [16, 8, 0].map(
      shift => (SAME_COLOR >> shift & 255) * (1 - part) + (target >> shift & 255) * part);
  return `rgb(${channels.map(Math.round)})`;
}
