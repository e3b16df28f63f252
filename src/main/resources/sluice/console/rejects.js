import { action, ask, start } from './actions.js';
import { download, get } from './api.js';
import { PAGE, card, empty, heading, hrefOf, html, pages, runLink, table } from './dom.js';
import { ago, count, plural } from './format.js';

const total = (reasons) => reasons.reduce((sum, reason) => sum + reason.rejects, 0);

export async function rejectTablesPage() {
  const tables = await get(['rejects']);
  return [
    heading('Rejects', 'Records that were set aside, with their reasons. They stay open until they are replayed.'),
    card('By table', null, table(tables, [
      ['Table', (row) => html('a', { href: hrefOf(['rejects', row.table]) }, row.table)],
      ['Owner', (row) => row.owner],
      ['Open rejects', (row) => count(row.open), 'number'],
    ], 'No record has been rejected.')),
  ];
}

function reasonList(reasons, parts, { run, search, field, rule }) {
  const choice = (words, rejects, chosen) => {
    const share = html('span.share');
    share.style.width = `${(100 * rejects) / total(reasons)}%`;
    const isCurrent = (chosen.field ?? undefined) === field && (chosen.rule ?? undefined) === rule;
    return html('a.choice', { href: hrefOf(parts, { run, search, ...chosen }), 'aria-current': isCurrent },
      html('span.spread', {}, words, html('span.number', {}, count(rejects))), share);
  };
  return card('By reason', null, reasons.length === 0 ? empty('None.') : [
    choice(html('b', {}, 'All reasons'), total(reasons), {}),
    reasons.map((reason) => choice(html('span', {}, html('b', {}, reason.field), ' ', reason.rule), reason.rejects,
      { field: reason.field, rule: reason.rule })),
  ]);
}

/** The members of a JSON object, with its numbers digit for digit. Any other text has none. */
function membersOf(text) {
  try {
    const record = JSON.parse(text, (name, value, read) => (typeof value === 'number' ? JSON.rawJSON(read.source) : value));
    return text.startsWith('{') ? Object.entries(record) : [];
  } catch {
    return [];
  }
}

function recordOf({ record, field }) {
  const folded = (name) => name?.toLowerCase().replace(/[\s_-]/g, '');
  const members = membersOf(record).map(([name, value]) => html(folded(name) === folded(field) ? 'mark' : 'span', {},
    html('span.quiet', {}, `${name} `), typeof value === 'string' && value !== '' ? value : JSON.stringify(value)));
  return html('code.record', {}, members.length > 0 ? members : record);
}

function searchForm(parts, chosen) {
  const words = 'Search records and messages';
  const input = html('input', { type: 'search', value: chosen.search, placeholder: words, 'aria-label': words, 'aria-keyshortcuts': '/' });
  const onsubmit = (event) => {
    event.preventDefault();
    location.assign(hrefOf(parts, { ...chosen, search: input.value.trim() }));
  };
  return html('form.row.padded', { role: 'search', onsubmit }, input, html('button', {}, 'Search'),
    chosen.run && html('a.button', { href: hrefOf(parts, { ...chosen, run: null }) }, `Only run #${chosen.run} ×`));
}

export async function rejectsPage({ name, query }) {
  const parts = ['rejects', name];
  const { run, search, field, rule } = query;
  const chosen = { run, search, field, rule };
  const reasons = await get([...parts, 'reasons'], { run, search });
  const shown = reasons.filter((reason) => (!field || reason.field === field) && (!rule || reason.rule === rule));
  // Counting has searched the whole table, and tells where the matches are.
  const rejects = shown.length === 0 ? [] : await get(parts, {
    ...chosen,
    after: Math.min(...shown.map((reason) => reason.first_id)) - 1,
    before: query.before ?? Math.max(...shown.map((reason) => reason.last_id)) + 1,
    limit: PAGE + 1,
  });
  const matching = plural(total(shown), 'open reject');
  const exporting = (label, format) => action(label, () => download([...parts, 'export'], { ...chosen, format }, `${name}_bad.${format}`));
  const replay = async () => {
    const words = 'They go through their route again, under the rules as they are now. Those that still fail stay open.';
    if (await ask(`Replay ${matching}?`, words, 'Replay')) {
      await start([...parts, 'replay'], chosen);
    }
  };
  return [
    heading(`Rejects of ${name}`, matching,
      rejects.length > 0 && [exporting('Export workbook', 'xlsx'), exporting('Export CSV', 'csv'), action('Replay', replay, 'button.primary')]),
    html('div.aside', {},
      reasonList(reasons, parts, query),
      card('Records', null, searchForm(parts, chosen), table(rejects.slice(0, PAGE), [
        ['Reason, and the record as read', (reject) => [html('span.name', {}, reject.message), recordOf(reject)]],
        ['Source', (reject) => [reject.source, html('small', {}, `at ${reject.position}`)], 'source'],
        ['Run', (reject) => [runLink(reject.run_id), html('small', {}, ago(reject.rejected_at))]],
      ], Object.values(chosen).some(Boolean) ? 'No open reject matches.' : 'No rejects are open.'), pages(rejects, parts, query))),
  ];
}
