import { controls, outcomeOf } from './actions.js';
import { get } from './api.js';
import { charts } from './charts.js';
import { badge, card, empty, figures, heading, hrefOf, html, routeLink, runLink, table } from './dom.js';
import { ago, count, moment, plural, span } from './format.js';
import { runList } from './runs.js';

const URGENCY = ['failed', 'blocked', 'warning', 'paused', 'healthy', 'standing by', 'waiting', 'off'];

export function healthOf(route) {
  if (route.state === 'off' || route.state === 'paused') {
    return route.state;
  }
  return route.problem?.level ?? (route.last_run ? 'healthy' : route.state === 'running' ? 'waiting' : route.state);
}

export const isBroken = (route) => ['failed', 'blocked'].includes(healthOf(route));

const lagOf = (route) => (route.lag_seconds == null ? count(route.lag) ?? '–' : span(route.lag_seconds));

function problem(route) {
  const { level, message, run } = route.problem;
  return html('article', { class: `problem ${level}` },
    html('div.spread', {},
      html('div.row', {}, badge(level), routeLink(route.id), html('span.quiet', {},
        run && [ago(route.last_run.finished_at), ' · '],
        level === 'warning' ? route.last_run.source : ['last success ', ago(route.last_success)])),
      run && runLink(run, `Open run #${run} →`)),
    html('pre', {}, message));
}

const strip = (route) => html('div.strip', {}, route.recent.toReversed().map((run) => html('a', {
  class: run.status,
  href: hrefOf(['runs', run.id]),
  tabindex: -1,
  title: `${moment(run.started_at)}: ${run.status}, ${count(run.rows_read)} read`,
})));

const routeTable = (routes) => table(routes, [
  ['Route', (route) => [routeLink(route.id), html('small', {}, [route.schedule ?? route.from, ...route.targets].join(' → '))]],
  ['State', (route) => html('span', { title: route.off_because }, badge(healthOf(route)))],
  ['Latest runs', strip],
  ['Last success', (route) => ago(route.last_success)],
  ['Lag', lagOf, 'number'],
  ['', controls],
], 'No routes yet. They are read from routes/*.camel.yaml.');

const jobCard = (jobs) => jobs.length > 0 && card('Started from the console', null, table(jobs.slice(0, 5), [
  ['Job', (job) => `${job.action} ${job.name}`],
  ['State', (job) => badge(job.status)],
  ['Started', (job) => ago(job.started_at)],
  ['Outcome', outcomeOf],
  ['Last run', (job) => job.last_run && runLink(job.last_run)],
]));

function verdict(routes, failures) {
  const broken = routes.filter(isBroken);
  if (broken.length > 0) {
    return broken.length === 1 ? `${broken[0].id} needs attention` : `${broken.length} routes need attention`;
  }
  if (!routes.some((route) => route.last_run)) {
    return 'Nothing has run yet';
  }
  const isClean = failures.length === 0 && routes.every((route) => !route.problem && route.state !== 'paused');
  return isClean ? 'All is well' : 'Nothing is failing now';
}

export async function overviewPage({ overview }) {
  const urgency = (route) => URGENCY.indexOf(healthOf(route));
  const routes = overview.routes.toSorted((one, other) => urgency(one) - urgency(other));
  const tally = Object.entries(Object.groupBy(routes, healthOf)).map(([word, some]) => `${some.length} ${word}`);
  const troubled = routes.filter((route) => route.problem && route.state !== 'off');
  const earlier = overview.failures.filter((run) => !troubled.some((route) => route.problem.run === run.id));
  return [
    heading(verdict(routes, earlier), [plural(routes.length, 'route'), ...tally].join(' · ')),
    troubled.length > 0 && html('div.problems', {}, troubled.map(problem)),
    charts(await get(['days'])),
    card('Routes', null, routeTable(routes)),
    jobCard(overview.jobs),
    earlier.length > 0 && card('Other failures of the last 24 hours', null, table(earlier, [
      ['Run', (run) => runLink(run.id)],
      ['Route', (run) => routeLink(run.route)],
      ['When', (run) => ago(run.started_at)],
      ['Why', (run) => html('code', {}, run.message)],
    ])),
  ];
}

export async function routePage({ overview, name, query }) {
  const route = overview.routes.find(({ id }) => id === name);
  const [days, runs] = await Promise.all([get(['days'], { route: name }), runList(['routes', name], { ...query, route: name })]);
  if (!route) {
    return [heading(name, 'The project has no route of this name now.'), runs];
  }
  return [
    heading(name, [route.from, ...route.steps].join(' → '), badge(healthOf(route)), controls(route)),
    route.off_because && html('div.card', {}, empty(`This route is off: ${route.off_because}`)),
    route.problem && problem(route),
    figures({ 'Last success': ago(route.last_success), Lag: lagOf(route), Schedule: route.schedule ?? '–', 'On this replica': route.state }),
    charts(days),
    jobCard(overview.jobs.filter((job) => job.name === name)),
    runs,
  ];
}
