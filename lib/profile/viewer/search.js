// Searches names and files for plain text, and steps through the matches.
'use strict';

/** @typedef {{has: Uint8Array, weight: number}} Matches by function, and their samples' weight */

const searchBox = byId('search', HTMLInputElement);

/** @type {(profile: Profile) => string[]} */
const searchTextsOf = cached(({funcs}) => funcs.map(func => `${func.name} ${placeOf(func)}`.toLowerCase()));

/**
 * FILE:LINE means that very line, so "a.js:6" does not match a.js:60. It finds
 * the functions that start there or were sampled there.
 * @type {(profile: Profile, query: string) => Uint8Array}
 */
function findFunctions(profile, query) {
  const {funcs, frames} = profile, [, path, line] = /^(.*):(\d+)$/.exec(query) ?? [];
  const has = Uint8Array.from(searchTextsOf(profile), text => {
    const at = text.indexOf(query);
    return +(at >= 0 && !(line && /\d/.test(text.charAt(at + query.length))));
  });
  if (line) frames.func.forEach((func, frame) => {
    if (frames.line[frame] === +line && funcs[func].file?.path.toLowerCase().endsWith(path)) has[func] = 1;
  });
  has[0] = 0;
  return has;
}

/** @type {(profile: Profile, tally: Tally, query: string) => Matches | undefined} */
const matchesOf = cached((profile, {tree, nodes}, query) => {
  if (!query) return undefined;
  const has = findFunctions(profile, query), samples = new SubtreeSums(1, nodes);
  for (let node = 1; node < tree.func.length; node++) if (has[tree.func[node]]) samples.add(0, node);
  return {has, weight: samples.sums[0]};
});

function renderSearch() {
  const {matches, view, func} = scene, funcs = matches ? listedFunctions() : [], at = funcs.indexOf(func);
  if (searchBox.value !== view.search) searchBox.value = view.search;
  for (const id of ['previous', 'next']) byId(id, HTMLButtonElement).disabled = !funcs.length;
  $('matches').textContent = !matches ? '' : !funcs.length ? 'No match' :
      `${at < 0 ? '' : `${at + 1} of `}${formatCount(funcs.length, 'function')}, ${formatShare(matches.weight)}`;
}

/** @type {(step: number) => void} */
function stepMatch(step) {
  const funcs = scene.matches ? listedFunctions() : [], at = funcs.indexOf(scene.func);
  const func = funcs.at(at < 0 ? Math.min(step, 0) : (at + step) % funcs.length);
  if (func) go(goingTo(func), 'matches');
}

searchBox.oninput = () => go({search: searchBox.value}, 'typing');
$('previous').onclick = () => stepMatch(-1);
$('next').onclick = () => stepMatch(1);
bindKeys(searchBox, {
  Enter: event => stepMatch(event.shiftKey ? -1 : 1),
  Escape: () => {
    go({search: ''});
    mainPane().focus();
  },
});
