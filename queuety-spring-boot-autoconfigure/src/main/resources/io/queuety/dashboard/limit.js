import { act, ask } from './actions.js';
import { get, post } from './api.js';
import { h } from './dom.js';
import { absolute, exactly, number } from './format.js';
import { badge, button, empty, facts, field, handlerTable, heading, hidden, jobCount, limitAddress, limitState, none, rule, section, table } from './parts.js';
import { breakerState, reported } from './provider.js';
import { fill, fullest, use } from './use.js';

const SPANS = [['Auto', ''], ['15m', '15m'], ['1h', '1h'], ['6h', '6h'], ['1d', '1d'], ['7d', '7d']];

export async function limitPage(parameters, access) {
  const limit = await get('/limit', parameters);
  const { name, status, now } = limit;
  return {
    title: name,
    content: [
      heading(name, limitState(fullest(limit), now), access.write && h('div.actions', {}, controls({ name }, status))),
      h('div.card.limit.large', { 'data-limit': name },
        h('header', {},
          h('p', {}, h('strong', {}, rule(status)), status.registered && badge('Changed', 'active')),
          limit.history && spans(name, parameters.span ?? '')),
        limit.history || status.breaker ? use(limit) : h('p.quiet', {}, 'Its jobs start as soon as a thread is free.')),
      (status.rate || status.breaker) && facts('card facts', settings(status)),
      status.perKey && section('Busiest keys', limit.keys.length ? keyTable(limit, access) : empty('No key is in use.')),
      limit.handlers.length > 0 && section('Handlers', handlerTable(limit.handlers)),
    ],
  };
}

function spans(name, chosen) {
  return h('nav.spans', { 'aria-label': 'Time shown' }, SPANS.map(([label, span]) =>
    h('a', { href: limitAddress(name, span && { span }), 'aria-current': span === chosen && 'true' }, label)));
}

function settings({ rate, breaker, registered }) {
  return [
    ['Numbers', registered ? 'Set at run time' : 'As declared'],
    ['Unit', rate?.unit],
    ['Resets', rate?.resets && [rate.resets, h('small', {}, rate.zone)]],
    ['Period ends', rate?.nextReset && absolute(rate.nextReset)],
    ['Window starts', rate && !rate.resets && (rate.countFrom === 'START' ? 'When a run starts' : 'When a run ends')],
    ['A failed run', rate && (rate.countFailures ? 'Keeps its place' : 'Frees its place')],
    ['Reserve', rate?.reserve > 0 && number(rate.reserve)],
    ['Breaker pauses for', breaker && exactly(breaker.pauseSeconds)],
  ];
}

function keyTable({ name, status, keys, handlers, now }, access) {
  const label = ({ key, keyHidden }) => (keyHidden ? hidden('show-keys') : h('span.name', {}, key ?? 'Jobs without a key'));
  const meter = ({ taken, max }) =>
    (max ? [h('meter', { value: taken, max, 'aria-hidden': 'true' }), `${number(taken)} of ${number(max)}`] : `${number(taken)} running`);
  const pending = (row) =>
    row.key ? jobCount(row.pending, { ...(handlers.length === 1 && { handler: handlers[0].name }), key: row.key, status: 'pending' }) : number(row.pending);
  return table([
    ['Key', label, 'lead'],
    ['State', (row) => limitState(row.status, now)],
    ['Used', (row) => meter(fill(row.status))],
    ...(keys.some((row) => row.status.report) ? [['Provider reports', (row) => h('span', {}, reported(row.status, now) ?? none())]] : []),
    ...(status.breaker ? [['Breaker', (row) => h('span', {}, breakerState(row.status, now))]] : []),
    ['Pending', pending, 'figure'],
    ...(access.write && access.keys ? [['Actions', (row) => row.key && controls({ name, key: row.key }, row.status), 'controls']] : []),
  ], keys, (row, at) => row.key ?? at);
}

/** The target is a name, or a name and a key. */
function controls(target, status) {
  const subject = target.key ?? target.name;
  const change = (action, done) => () => act(() => post(`/limit/${action}`, target).then(() => done));
  // One button for both, so that it keeps the focus when it turns into the other.
  const toggle = status.paused ? ['Resume', change('resume', `Resumed ${subject}.`)] : ['Pause', change('pause', `Paused ${subject}.`)];
  return [
    h('button', { type: 'button', key: 'pause', onclick: toggle[1] }, toggle[0]),
    status.registered && button('Undo change', change('unregister', `${subject} is as declared again.`)),
    button(status.rate ? 'Change limit' : 'Set a limit', () => askForNumbers(target, status.rate), !target.key && 'primary'),
  ];
}

function askForNumbers(target, rate) {
  const subject = target.key ?? target.name;
  ask({
    title: `Limit for ${subject}`,
    text: 'It binds every worker, and outlives restarts until you undo it. Runs that count now still count.',
    fields: [
      field('Max', h('input', { name: 'max', type: 'number', min: 1, required: true, value: rate?.max })),
      !rate?.resets && field('Window', h('input', { name: 'window', required: true, placeholder: '60s', value: rate && exactly(rate.windowSeconds) })),
    ],
    confirm: 'Apply',
    perform: (numbers) => post('/limit/register', { ...target, ...numbers }).then(() => `Changed the limit for ${subject}.`),
  });
}
