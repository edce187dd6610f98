// Redraws the page when its state (view.js) changes, and sets up the controls
// and keys of the page as a whole.
'use strict';

const SWITCHES = /** @type {const} */ (['invert', 'own', 'diff']);
const help = byId('help', HTMLDialogElement);

const mainPane = () => scene.isTable ? table : graph;

/** @type {(color: number, text: string) => void} */
function addToLegend(color, text) {
  const entry = add($('legend'), 'span');
  addSwatch(entry, cssColor(color));
  entry.append(text);
}

function renderLegend() {
  const {profile, weights, isDiff} = scene;
  $('legend').replaceChildren();
  if (isDiff) {
    addToLegend(SLOWER_COLOR, 'slower');
    addToLegend(FASTER_COLOR, 'faster');
    addToLegend(SAME_COLOR, 'no change');
    add($('legend'), 'span', 'muted', 'Pale: changed in its callees. Changes cover all threads and times.');
  } else {
    profile.kinds.forEach(({color, label}, kind) => {
      if (weights.byKind[kind]) addToLegend(color, `${label} ${formatShare(weights.byKind[kind])}`);
    });
  }
}

function renderControls() {
  const {view, profile, isTable, weights, tally} = scene;
  const isOffered = {invert: !isTable, own: profile.ownLanguage, diff: profile.hasBaseline};
  for (const key of SWITCHES) {
    byId(key, HTMLInputElement).checked = !!view[key];
    $(key).closest('label')?.toggleAttribute('hidden', !isOffered[key]);
  }
  $('own-label').textContent = `${profile.ownLanguage} only`;
  $('show-graph').ariaPressed = `${!isTable}`;
  $('show-table').ariaPressed = `${isTable}`;
  [...$('profiles').children].forEach((button, i) => button.ariaPressed = `${profiles[i] === profile}`);
  $('reset').hidden = graph.hidden = isTable;
  table.hidden = !isTable;
  byId('reset', HTMLButtonElement).disabled = !view.zoom;
  $('totals').textContent = [
    profile.label,
    profile.unit === 'samples' ? formatCount(tally.all, 'sample') :
        formatWeight(tally.all) + (profile.hasBaseline ? ' per run' : ''),
    profile.unit !== 'samples' && formatCount(weights.count, profile.hasSpans ? 'span' : 'sample'),
    profile.runs > 1 && formatCount(profile.runs, 'run'),
  ].filter(Boolean).join(' · ');
}

function render() {
  scene = buildScene(fragment.view);
  hideTooltip();
  renderControls();
  renderLegend();
  renderSearch();
  renderTimeline();
  renderDetails(scene.tally, scene.func);
  if (scene.isTable) renderTable();
  else renderFlame();
}

/** @type {(key: typeof SWITCHES[number]) => void} */
function toggle(key) {
  if ($(key).closest('[hidden]')) return;
  // A path means something else in the other direction.
  go({[key]: scene.view[key] ? '' : '1', ...key === 'invert' && {zoom: '', frame: ''}});
}

/** @type {(index: number) => void} */
function showProfile(index) {
  // Functions are numbered anew in each profile.
  if (profiles[index] !== scene.profile) go({profile: `${index}`, zoom: '', frame: '', func: ''});
}

/** @type {(tab: string) => void} */
function showTab(tab) {
  go({tab});
  mainPane().focus();
}

function resetZoom() {
  go({zoom: '', frame: ''});
  graph.focus();
}

function clearOneThing() {
  const {view, isTable} = scene;
  if (view.zoom && !isTable) resetZoom();
  else go(view.func ? {func: '', frame: ''} : {search: ''});
}

$('title').textContent = $('title').title = data.title;
for (const warning of data.warnings) add($('warnings'), 'p', 'warning', warning);
$('profiles').hidden = profiles.length < 2;
profiles.forEach(({label, stripColor}, index) => {
  const button = add($('profiles'), 'button');
  if (stripColor) addSwatch(button, cssColor(stripColor));
  button.append(label);
  button.onclick = () => showProfile(index);
});
for (const key of SWITCHES) $(key).onchange = () => toggle(key);
$('show-graph').onclick = () => showTab('graph');
$('show-table').onclick = () => showTab('table');
$('reset').onclick = resetZoom;
$('help-button').onclick = () => help.showModal();
// What is typed in these is not a command.
for (const element of [searchBox, help]) element.addEventListener('keydown', event => event.stopPropagation());
bindKeys(document.documentElement, {
  '/': () => {
    searchBox.focus();
    searchBox.select();
  },
  '?': () => help.showModal(),
  g: () => showTab('graph'),
  f: () => showTab('table'),
  t: () => ruler.focus(),
  i: () => toggle('invert'),
  o: () => toggle('own'),
  d: () => toggle('diff'),
  n: () => stepMatch(1),
  N: () => stepMatch(-1),
  m: () => stepMark(1),
  M: () => stepMark(-1),
  p: () => showProfile((profiles.indexOf(scene.profile) + 1) % profiles.length),
  Escape: clearOneThing,
});
addEventListener('resize', render);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', render);
render();
mainPane().focus({preventScroll: true});
// Building a tree takes longer than a click may, so build the other one ahead.
if (scene.profile.ownLanguage) setTimeout(treeOf, 200, scene.profile, !scene.ownOnly);
