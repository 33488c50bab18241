// How full a limit is, for its card and for its page.

import './chart.js';
import { h } from './dom.js';
import { duration, number } from './format.js';
import { drain, facts, none } from './parts.js';

/** A per-key limit is as full as its busiest key. */
export const fullest = ({ status, keys }) => (status.paused ? status : keys[0]?.status ?? status);

export const fill = ({ rate, concurrency, used, running }) =>
  (rate ? { taken: used, max: rate.max, verb: 'used' } : { taken: running, max: concurrency, verb: 'running' });

export function use(limit) {
  const status = limit.keys[0]?.status ?? limit.status;
  const { taken, max, verb } = fill(status);
  return [
    h('p.use', {},
      h('strong', {}, number(taken)),
      ` of ${number(max)} ${verb}`,
      limit.keys.length > 0 && ' by the busiest key'),
    h('use-chart', { model: { history: limit.history, max }, role: 'img', 'aria-label': `Use over time, at most ${number(Math.max(...limit.history.used))}` }),
    facts('trio', [
      ['Backlog', number(limit.due)],
      ['Next place', nextPlace(status)],
      ['Drains in', drain(limit)],
    ]),
  ];
}

function nextPlace({ paused, concurrency, running, waitSeconds }) {
  if (paused) return none();
  if (running >= concurrency) return 'After a run';
  return waitSeconds > 0 ? `in ${duration(waitSeconds)}` : 'Now';
}
