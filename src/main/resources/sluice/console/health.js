import { badge, hrefOf, html, nameLink } from './dom.js';
import { ago, moment } from './format.js';

// What routes and workflows have in common. The kind is "routes" or "workflows".

const URGENCY = ['failed', 'blocked', 'warning', 'running', 'stopped', 'paused', 'healthy', 'standing by', 'waiting', 'off'];
const RUNS = { routes: 'runs', workflows: 'workflow-runs' };

export function healthOf({ state, problem, last_run: last }) {
  if (state === 'off' || state === 'paused') {
    return state;
  }
  if (!last) {
    return problem?.level ?? (state === 'running' ? 'waiting' : state);
  }
  return problem?.level ?? (last.status === 'ok' ? 'healthy' : last.status);
}

export const isBroken = (one) => ['failed', 'blocked'].includes(healthOf(one));

export const byUrgency = (all) => all.toSorted((one, other) => URGENCY.indexOf(healthOf(one)) - URGENCY.indexOf(healthOf(other)));

export const state = (one) => html('span.row', { title: one.off_because }, badge(healthOf(one)));

export function problem(kind, one) {
  const { level, message, run } = one.problem;
  return html('article', { class: `problem ${level}` },
    html('div.spread', {},
      html('div.row', {}, badge(level), nameLink(kind, one.id), html('span.quiet', {},
        run && [ago(one.last_run.finished_at), ' · '],
        level === 'warning' ? one.last_run.source : ['last success ', ago(one.last_success)])),
      run && html('a', { href: hrefOf([RUNS[kind], run]) }, `Open run #${run} →`)),
    html('pre', {}, message));
}

export const strip = (kind, one) => html('div.strip', {}, one.recent.toReversed().map((run) => html('a', {
  class: run.status,
  href: hrefOf([RUNS[kind], run.id]),
  tabindex: -1,
  title: `${moment(run.started_at)}: ${run.status}`,
})));
