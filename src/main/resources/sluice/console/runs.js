import { get } from './api.js';
import { PAGE, badge, card, figures, heading, hrefOf, html, pages, routeLink, runLink, table } from './dom.js';
import { count, moment, took } from './format.js';

export const durationOf = (run) => (run.started_at && run.finished_at ? took(Date.parse(run.finished_at) - Date.parse(run.started_at)) : '–');

export const counted = (title, name) => [title, (row) => count(row[name]), 'number'];

const FATES = [counted('Rejected', 'rows_rejected'), counted('Duplicates', 'rows_duplicate'), counted('Filtered', 'rows_filtered')];

export async function runList(parts, query) {
  const runs = await get(['runs'], { ...query, limit: PAGE + 1 });
  const status = html('select', {
    'aria-label': 'Status',
    onchange: () => location.assign(hrefOf(parts, { status: status.value })),
  }, ['', 'ok', 'failed', 'blocked', 'skipped'].map((value) =>
    html('option', { value, selected: value === query.status }, value || 'any status')));
  return card('Newest runs first', status, table(runs.slice(0, PAGE), [
    ['Run', (run) => runLink(run.id)],
    ['Route', (run) => [routeLink(run.route), html('small', {}, run.source)]],
    ['Status', (run) => html('span', { title: run.message }, badge(run.status))],
    ['Started', (run) => html('time', {}, moment(run.started_at))],
    ['Took', durationOf, 'number'],
    counted('Read', 'rows_read'),
    counted('Loaded', 'rows_loaded'),
    ...FATES,
  ], 'No runs to show.'), pages(runs, parts, query));
}

export const runsPage = async ({ query }) =>
  [heading('Runs', 'Each run is one delivery: one transaction in the warehouse.'), await runList(['runs'], query)];

export async function runPage({ name }) {
  const run = await get(['runs', name]);
  const tables = new Set(run.steps.filter((step) => step.rows_rejected > 0).map((step) => step.target));
  const errors = run.errors.filter((error) => error.message !== run.message);
  return [
    heading([routeLink(run.route), ` · run #${run.id}`],
      `${run.source} · business date ${run.business_date} · started ${moment(run.started_at)} · took ${durationOf(run)}`,
      badge(run.status),
      [...tables].map((target) => html('a.button', { href: hrefOf(['rejects', target], { run: run.id }) }, `Rejects of ${target}`))),
    run.message && html('article', { class: `problem ${run.status}` }, html('pre', {}, run.message)),
    figures(Object.fromEntries([counted('Read', 'rows_read'), counted('Loaded', 'rows_loaded'), ...FATES]
      .map(([title, cell]) => [title, cell(run)]))),
    card('Steps', null, table(run.steps, [
      ['Step', (step) => html('span.name', {}, step.step)],
      ['Table', (step) => step.target],
      counted('In', 'rows_in'),
      counted('Out', 'rows_out'),
      ...FATES,
      ['Took', (step) => took(step.millis), 'number'],
    ], 'No step was reached.')),
    card('Checks', null, table(run.checks, [
      ['Measure', (check) => [html('span.name', {}, check.measure), html('small', {}, check.field)]],
      ['Table', (check) => check.target],
      ['Result', (check) => badge(check.status)],
      counted('Value', 'value'),
      ['Bound', (check) => check.bound],
      ['Message', (check) => check.message],
    ], 'No checks ran.')),
    card('Errors and warnings', null, table(errors, [
      ['Kind', (error) => badge(error.kind)],
      ['Where', (error) => [error.target, error.step, error.field].filter(Boolean).join(' · ')],
      ['Rule', (error) => error.rule],
      counted('Times', 'occurrences'),
      ['Message or samples', (error) => html('code', {}, error.message)],
    ], run.message ? 'Nothing else was found.' : 'Nothing was found.')),
  ];
}
