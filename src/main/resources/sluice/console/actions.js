import { get, post } from './api.js';
import { html } from './dom.js';
import { count } from './format.js';

export const refresh = () => dispatchEvent(new Event('refresh'));

function toast(level, message) {
  const note = html('p', { class: `problem ${level}`, onclick: () => note.remove() }, message);
  document.getElementById('toasts').append(note);
  setTimeout(() => note.remove(), level === 'failed' ? 20_000 : 6000);
}

/** A button that is busy until its work ends, and tells of a failure. */
export function action(label, work, kind = 'button') {
  const button = html(kind, {
    type: 'button',
    onclick: async () => {
      button.disabled = true;
      await work().catch((failure) => toast('failed', failure.message));
      button.disabled = false;
    },
  }, label);
  return button;
}

/** Gives the values of the dialog's fields, or null if it is dismissed. */
export function ask(title, words, verb, ...fields) {
  return new Promise((resolve) => {
    const form = html('form', { method: 'dialog' },
      html('h2', {}, title), html('p.quiet', {}, words), fields,
      html('div.row.end', {},
        html('button', { type: 'button', onclick: () => dialog.close() }, 'Cancel'),
        html('button.primary', { value: 'yes' }, verb)));
    const dialog = html('dialog', {
      'aria-label': title,
      onclose: () => {
        resolve(dialog.returnValue === 'yes' ? Object.fromEntries(new FormData(form)) : null);
        dialog.remove();
      },
    }, form);
    document.body.append(dialog);
    dialog.showModal();
  });
}

export function outcomeOf(job) {
  if (job.status === 'failed') {
    return job.date ? `stopped at ${job.date}: ${job.message}` : job.message;
  }
  const counts = `${count(job.read)} read, ${count(job.loaded)} loaded, ${count(job.rejected)} rejected`;
  return [job.status === 'running' && job.date && `at ${job.date}`, counts, job.message].filter(Boolean).join('; ');
}

/** Starts a job, and tells how it ends. */
export async function start(parts, query) {
  let job = await post(parts, query);
  toast('running', `The ${job.action} of ${job.name} has begun.`);
  while (job.status === 'running') {
    await new Promise((resolve) => setTimeout(resolve, 700));
    job = await get(['jobs', job.id]);
  }
  toast(job.status, `${job.name}: ${outcomeOf(job)}`);
  refresh();
}

export async function backfill(kind, name) {
  const date = (label, field) => html('label', {}, label, html('input', { type: 'date', name: field, required: true }));
  const dates = await ask(`Backfill ${name}`,
    'It runs once for each business date, both ends included, and stops at the first that fails.',
    'Backfill', date('From', 'from'), date('To', 'to'));
  if (dates) {
    await start([kind, name, 'run'], dates);
  }
}

export function controls(route) {
  const [label, verb] = route.state === 'paused' ? ['Resume', 'resume'] : ['Pause', 'pause'];
  return html('div.row.end', { 'data-of': route.id },
    route.can_backfill && action('Backfill', () => backfill('routes', route.id)),
    route.can_run && action('Run now', () => start(['routes', route.id, 'run'])),
    route.can_pause && action(label, () => post(['routes', route.id, verb]).then(refresh)));
}
