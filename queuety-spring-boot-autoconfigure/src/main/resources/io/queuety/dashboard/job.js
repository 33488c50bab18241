import { act, ask } from './actions.js';
import { get, post } from './api.js';
import { h } from './dom.js';
import { absolute, duration, number, secondsBetween, words } from './format.js';
import { button, empty, facts, heading, hidden, jobsAddress, limitLink, section, statusBadge, time } from './parts.js';

const REASONS = {
  READY: 'Ready to run',
  NOT_DUE: 'Not due yet',
  BACKING_OFF: 'Waiting for its next attempt',
  LIMITED: 'Held by a limit',
  PACED: 'Waiting for its turn in a paced limit',
  CONCURRENCY: 'Waiting for a running job to end',
  PAUSED: 'Paused',
  NO_WORKER: 'No worker can run it',
  RUNNING: 'Running',
};

export async function jobPage(id, access) {
  const { job, limits, costs, explanation, log, payload, now } = await get(`/jobs/${id}`);
  const lastError = job.error !== log.at(-1)?.error && job.error;
  return {
    title: `Job ${job.id}`,
    content: [
      heading(`Job ${job.id}`, statusBadge(job.status), access.write && h('div.actions', {}, controls(job))),
      REASONS[explanation?.reason] && why(explanation, now),
      facts('card facts', details(job, limits, costs, now)),
      lastError && section('Error', text(lastError, 'card')),
      section('Attempts',
        log.length ? h('ol.card.runs', { reversed: true }, log.map((entry, at) => run(entry, at, now)).reverse()) : empty('No run has ended yet.')),
      section('Payload', access.payloads
        ? text(payload ?? 'null', 'card')
        : empty('Payloads and the messages of errors are hidden. Set queuety.endpoint.show-payloads=true to show them.')),
    ],
  };
}

const text = (content, kind) => h('pre', { class: kind, tabindex: 0 }, content);

function controls({ id, status }) {
  const retry = () => post('/jobs/retry', { id }).then(({ jobs }) => (jobs ? `Retried job ${id}.` : `Job ${id} has moved on, and was not retried.`));
  const cancel = () => post('/jobs/cancel', { id }).then(({ jobs }) => (jobs ? `Cancelled job ${id}.` : `Job ${id} has moved on, and was not cancelled.`));
  return [
    ['PENDING', 'FAILED'].includes(status) && button('Cancel', () =>
      ask({ title: `Cancel job ${id}?`, text: 'It will not run unless you retry it.', confirm: 'Cancel job', tone: 'danger', perform: cancel })),
    ['FAILED', 'CANCELLED'].includes(status) && button('Retry', () => act(retry), 'primary'),
  ];
}

function why({ reason, message, limit, earliestStart, estimatedStart, jobsAhead }, now) {
  return h('section.card.why', { key: 'why', class: reason.toLowerCase() },
    h('h2', {}, REASONS[reason]),
    h('p', {}, message),
    reason !== 'RUNNING' && facts('facts', [
      ['Limit', limit && limitLink(limit)],
      ['Earliest start', earliestStart ? time(earliestStart, now) : 'Unknown'],
      ['Jobs ahead', number(jobsAhead)],
      ['Estimated start', estimatedStart && time(estimatedStart, now)],
    ]));
}

function details(job, limits, costs, now) {
  const search = (name) => job[name] && h('a', { href: jobsAddress({ [name]: job[name] }) }, job[name]);
  const at = (instant) => instant && [time(instant, now), h('small', {}, absolute(instant))];
  return [
    ['Handler', limitLink(job.handler)],
    ['Queue', search('queue')],
    ['Priority', words(job.priority)],
    ['Attempts used', number(job.attempts)],
    ['Key', job.keyHidden ? hidden('show-keys') : search('key')],
    ['Tag', search('tag')],
    ['Own limits', limits.length > 0 && limits.map((name, place) => [place > 0 && ', ', limitLink(name)])],
    ['Cost', job.cost !== 1 && number(job.cost)],
    ['Costs by unit', Object.entries(costs).map(([unit, cost]) => `${number(cost)} ${unit}`).join(', ')],
    ['Dispatched', at(job.createdAt)],
    ['Due', at(job.runAt)],
    ['Finished', at(job.finishedAt)],
  ];
}

function run({ attempt, outcome, startedAt, finishedAt, error }, at, now) {
  return h('li', { key: at },
    h('header', {},
      h('strong', {}, `Attempt ${attempt}`),
      statusBadge(outcome),
      h('span.quiet', {}, time(startedAt, now), `, took ${duration(secondsBetween(startedAt, finishedAt))}`)),
    error && h('details', {}, h('summary', {}, error.split('\n', 1)[0]), text(error)));
}
