// How full a limit is, for its card and for its page.

import './chart.js';
import { h } from './dom.js';
import { duration, number } from './format.js';
import { drain, facts, none, time } from './parts.js';
import { breakerState, reported } from './provider.js';

/** A per-key limit is as full as its busiest key. */
export const fullest = ({ status, keys }) => (status.paused ? status : keys[0]?.status ?? status);

export const fill = ({ rate, concurrency, used, running }) =>
  (rate ? { taken: used, max: rate.max, verb: 'used' } : { taken: running, max: concurrency, verb: 'running' });

export function use(limit) {
  const status = limit.keys[0]?.status ?? limit.status;
  const { taken, max, verb } = fill(status);
  const cost = h('small', {}, limit.dueCost > 0 && `${number(limit.dueCost)} ${status.rate?.unit ?? 'in cost'}`);
  return [
    notes(status, limit.now),
    h('p.use', {},
      h('strong', {}, number(taken)),
      max ? ` of ${number(max)} ${verb}` : ` ${verb}`,
      limit.keys.length > 0 && ' by the busiest key'),
    limit.history && h('use-chart', { model: { history: limit.history, max }, role: 'img', 'aria-label': `Use over time, at most ${number(Math.max(...limit.history.used))}` }),
    facts('trio', [
      ['Backlog', [number(limit.due), cost]],
      ['Next place', nextPlace(status)],
      ['Drains in', drain(limit)],
    ]),
  ];
}

function notes(status, now) {
  const pairs = [
    ['Next reset', status.rate?.nextReset && time(status.rate.nextReset, now)],
    ['Provider reports', reported(status, now)],
    ['Breaker', breakerState(status, now)],
  ];
  return pairs.some(([, value]) => value) && facts('notes', pairs);
}

function nextPlace({ paused, concurrency, breaker, running, waitSeconds }) {
  if (paused) return none();
  if (running >= concurrency || (breaker?.state === 'TRYING' && running > 0)) return 'After a run';
  return waitSeconds > 0 ? `in ${duration(waitSeconds)}` : 'Now';
}
