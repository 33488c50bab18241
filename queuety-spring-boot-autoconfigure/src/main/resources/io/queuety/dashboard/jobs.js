import { ask } from './actions.js';
import { get, post } from './api.js';
import { h } from './dom.js';
import { count, number, words } from './format.js';
import { button, empty, field, heading, jobsAddress, none, statusBadge, table, time } from './parts.js';

const STATUSES = ['PENDING', 'PROCESSING', 'FAILED', 'COMPLETED', 'CANCELLED'];

export async function jobsPage(parameters, access) {
  const { page: _page, size: _size, ...filter } = parameters;
  const form = searchForm(filter, access);
  try {
    const found = await get('/jobs', parameters);
    return {
      title: 'Jobs',
      content: [
        heading('Jobs', h('span.quiet', { id: 'matches' }, count(found.total, 'job')),
          access.write && found.total > 0 && h('div.actions', {}, bulkActions(filter, found))),
        form,
        found.jobs.length ? jobTable(found, access) : empty('No job matches.'),
        pager(parameters, found),
      ],
    };
  } catch (refusal) {
    if (refusal.status !== 400) throw refusal;
    return { title: 'Jobs', content: [heading('Jobs'), form, empty(refusal.message)] };
  }
}

function searchForm(filter, access) {
  const text = (label, name) => field(label, h('input', { name, value: filter[name], autocapitalize: 'off', spellcheck: 'false' }));
  const instant = (label, name) => field(label, h('input', { name, type: 'datetime-local', step: 1, value: local(filter[name]) }));
  const options = STATUSES.map((status) =>
    h('option', { value: status.toLowerCase(), selected: filter.status?.toUpperCase() === status }, words(status)));
  return h('form.card.search', { role: 'search', onsubmit: search },
    text('Handler', 'handler'),
    field('Status', h('select', { name: 'status' }, h('option', { value: '' }, 'Any'), options)),
    text('Queue', 'queue'),
    text('Tag', 'tag'),
    access.keys && text('Key', 'key'),
    text('Id', 'id'),
    text('Batch', 'batch'),
    instant('Dispatched from', 'from'),
    instant('Dispatched before', 'before'),
    h('button.primary', {}, 'Search'));
}

function local(instant) {
  const date = new Date(instant);
  return Number.isNaN(date.getTime()) ? undefined : new Date(date - date.getTimezoneOffset() * 60000).toISOString().slice(0, 19);
}

function search(event) {
  event.preventDefault();
  const filled = [...event.target.querySelectorAll('[name]')].filter((input) => input.value);
  location.hash = jobsAddress(filled.map(({ name, type, value }) => [name, type === 'datetime-local' ? new Date(value).toISOString() : value]));
}

function bulkActions(filter, { total, now }) {
  const status = filter.status?.toLowerCase();
  const conditions = Object.entries(filter).map(([name, value]) => `${name} ${value}`).join(', ');
  const offer = (label, path, done, text, tone) =>
    button(`${label} all`, () => ask({
      title: `${label} ${status ? '' : 'up to '}${count(total, 'job')}?`,
      text: `${conditions ? `Search: ${conditions}.` : 'The search has no filter.'} ${text}`,
      confirm: `${label} jobs`,
      tone,
      // Jobs dispatched while the question is open were not in the number that it showed.
      perform: () => post(path, { before: now, ...filter }).then(({ jobs }) => `${done} ${count(jobs, 'job')}.`),
    }));
  return [
    [undefined, 'failed', 'cancelled'].includes(status) &&
      offer('Retry', '/jobs/retry', 'Retried', `The ${status ?? 'failed'} jobs among them become due now, with a fresh set of attempts.`, 'primary'),
    [undefined, 'failed', 'pending'].includes(status) &&
      offer('Cancel', '/jobs/cancel', 'Cancelled', `The ${status ?? 'pending and failed'} jobs among them will not run.`, 'danger'),
  ];
}

function jobTable({ jobs, now }, access) {
  return table([
    ['Job', (job) => h('a.name', { href: `#/jobs/${job.id}` }, `#${job.id}`), 'lead'],
    ['Handler', (job) => job.handler],
    ['Status', (job) => statusBadge(job.status)],
    ...(access.keys ? [['Key', (job) => job.key ?? none()]] : []),
    ['Tag', (job) => job.tag ?? none()],
    ['Attempts', (job) => number(job.attempts), 'figure'],
    ['Dispatched', (job) => time(job.createdAt, now), 'figure'],
    ['Error', (job) => (job.error ? h('span.quiet', {}, job.error) : none()), 'clipped'],
  ], jobs, (job) => job.id);
}

function pager(parameters, { page, size, total }) {
  const pages = Math.ceil(total / size);
  const to = (label, target) => h('a.button', { key: label, href: jobsAddress({ ...parameters, page: target }) }, label);
  return (pages > 1 || page > 0) && h('nav.pager', { 'aria-label': 'Pages' },
    page > 0 && to('Newer', Math.max(0, Math.min(page, pages) - 1)),
    h('span.quiet', {}, `Page ${number(page + 1)} of ${number(Math.max(pages, 1))}`),
    page + 1 < pages && to('Older', page + 1));
}
