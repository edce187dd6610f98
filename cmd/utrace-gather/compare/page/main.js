// Filters, sorts and pages the events, as the URL's fragment says.
'use strict';

const PAGE_SIZE = 25;
const SELECTS = /** @type {const} */ (['workload', 'effect', 'order']);
const searchBox = byId('search', HTMLInputElement);

/** @type {Record<string, (event: Change) => number>} the smallest comes first */
const ORDERS = {
  time: ({a, b}) => -Math.abs(b.mean_ns - a.mean_ns),
  percent: event => -Math.abs(percentOf(event)),
  index: () => 0,
};

const searchTexts = data.events.map(event => [
  nameOf(event),
  ...[event.a, event.b].flatMap(side => Object.entries(side.params).map(pair => pair.join('='))),
].join('\n').toLowerCase());

const fragment = new Fragment(
    {sort: '-change', search: '', workload: '', effect: '', order: 'time', page: '', dot: ''}, render);

/** @type {(changes: Partial<typeof fragment.view>) => void} */
function goToEvents(changes) {
  fragment.go(changes);
  $('events-heading').scrollIntoView();
  $('workload').focus();
}

function render() {
  const focused = document.activeElement?.id ?? '';
  const {view} = fragment, query = view.search.trim().toLowerCase();
  const [workload, effect, order] = SELECTS.map(key => {
    const select = byId(key, HTMLSelectElement);
    select.value = view[key];
    select.selectedIndex = Math.max(0, select.selectedIndex);
    return select.value;
  });
  const events = data.events.filter((event, i) => searchTexts[i].includes(query) &&
      (!workload || event.workload === workload) && (!effect || event.verdict === effect));
  events.sort((a, b) => ORDERS[order](a) - ORDERS[order](b));
  const pages = Math.ceil(events.length / PAGE_SIZE);
  const page = Math.max(1, Math.min(parseInt(view.page) || 1, pages)), first = (page - 1) * PAGE_SIZE;
  const shown = events.slice(first, first + PAGE_SIZE);

  if (searchBox.value !== view.search) searchBox.value = view.search;
  $('count').textContent = !data.events.length ? 'No event changed significantly.' :
      `${events.length} of ${formatCount(data.events.length, 'event')}` +
      (pages > 1 ? `; page ${page} of ${pages}` : '');
  for (const [id, to] of Object.entries({previous: page - 1, next: page + 1})) {
    byId(id, HTMLButtonElement).disabled = to < 1 || to > pages;
    $(id).onclick = () => goToEvents({page: `${to}`});
  }
  $('events').replaceChildren();
  for (const event of shown) addEvent(event, query);
  renderWorkloads(view.sort);
  document.getElementById(focused)?.focus({preventScroll: true});
}

for (const {name} of data.workloads) add($('workload'), 'option', '', name).value = name;
for (const key of SELECTS)
  $(key).onchange = () => fragment.go({[key]: byId(key, HTMLSelectElement).value, page: ''});
searchBox.oninput = () => fragment.go({search: searchBox.value, page: ''}, 'typing');
bindKeys(searchBox, {Escape: () => fragment.go({search: '', page: ''})});
bindKeys(document.documentElement, {'/': event => event.target !== searchBox && searchBox.focus()});
render();
