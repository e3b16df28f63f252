import { action, controls, jobCard, start } from './actions.js';
import { get } from './api.js';
import { PAGE, badge, card, empty, figures, heading, hrefOf, html, nameLink, pages, routeLink, runLink, table } from './dom.js';
import { ago, moment } from './format.js';
import { graph } from './graph.js';
import { problem, state } from './health.js';
import { counted, durationOf } from './runs.js';

/** The steps in their order, each as it fared in the run. */
function stepGraph({ steps }, run) {
  const nodes = steps.map(({ route }) => ({
    id: route, kind: 'step', name: route, href: hrefOf(['routes', route]),
    state: run?.steps.find(({ step }) => step === route)?.status ?? 'not run',
  }));
  return graph(nodes, steps.flatMap(({ route, after }) => after.map((from) => ({ from, to: route, how: 'after' }))));
}

export async function workflowPage({ overview, name, query }) {
  const parts = ['workflows', name];
  const workflow = overview.workflows.find(({ id }) => id === name);
  const runs = await get([...parts, 'runs'], { ...query, limit: PAGE + 1 });
  const list = card('Newest runs first', null, table(runs.slice(0, PAGE), [
    ['Run', (run) => html('a', { href: hrefOf(['workflow-runs', run.id]) }, `#${run.id}`)],
    ['Business date', (run) => html('time', {}, run.business_date)],
    ['Status', (run) => html('span', { title: run.message }, badge(run.status))],
    ['Started by', (run) => run.cause],
    ['Started', (run) => html('time', {}, moment(run.started_at))],
    ['Took', durationOf, 'number'],
  ], 'No runs to show.'), pages(runs, parts, query));
  if (!workflow) {
    return [heading(name, 'The project has no workflow of this name now.'), list];
  }
  const last = workflow.last_run && await get(['workflow-runs', workflow.last_run.id]);
  return [
    heading(name, [workflow.description, workflow.owner].filter(Boolean).join(' · '), state(workflow), controls('workflows', workflow)),
    workflow.off_because && html('div.card', {}, empty(`This workflow is off: ${workflow.off_because}`)),
    workflow.problem && problem('workflows', workflow),
    figures({
      'Last success': ago(workflow.last_success),
      Schedule: workflow.schedule ?? '–',
      'Next run': workflow.next_run ? moment(workflow.next_run) : '–',
      'Finish by': workflow.finish_by ?? '–',
    }),
    card('Steps', last && html('small', {}, `in the latest run, for ${last.business_date}`), stepGraph(workflow, last)),
    jobCard(overview.jobs.filter((job) => job.name === name)),
    list,
  ];
}

export async function workflowRunPage({ overview, name }) {
  const run = await get(['workflow-runs', name]);
  const workflow = overview.workflows.find(({ id }) => id === run.workflow);
  const again = () => start(['workflows', run.workflow, 'run'], { from: run.business_date, to: run.business_date });
  return [
    heading([nameLink('workflows', run.workflow), ` · run #${run.id}`],
      `business date ${run.business_date} · started ${moment(run.started_at)} by ${run.cause} · took ${durationOf(run)}`,
      badge(run.status),
      // The page cannot give a run's parameters back, since secrets in them are not kept.
      workflow?.can_run && !run.parameters && !['ok', 'running'].includes(run.status) && action('Resume this date', again, 'button.primary')),
    run.message && html('article', { class: `problem ${run.status}` }, html('pre', {}, run.message)),
    card('Steps', null, workflow && stepGraph(workflow, run), table(run.steps, [
      ['Step', (step) => [routeLink(step.step), step.message !== run.message && html('small', {}, step.message)]],
      ['Status', (step) => badge(step.status)],
      counted('Tries', 'tries'),
      ['Took', durationOf, 'number'],
      counted('Read', 'rows_read'),
      counted('Loaded', 'rows_loaded'),
      counted('Rejected', 'rows_rejected'),
      ['Run', (step) => step.delivery_id > 0 && runLink(step.delivery_id)],
    ], 'No step was reached.')),
  ];
}
