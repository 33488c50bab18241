// What a limit knows of its provider: its last report, and the state of the breaker.

import { count, number } from './format.js';
import { time } from './parts.js';

export const reported = ({ report }, now) => report && [`${number(report.remaining)} left, resets `, time(report.until, now)];

export function breakerState({ breaker }, now) {
  if (!breaker) return undefined;
  if (breaker.state === 'TRYING') return 'Tripped, one job tries';
  if (breaker.state === 'PAUSED') return breaker.pausedUntil ? ['Tripped, pause ends ', time(breaker.pausedUntil, now)] : 'Tripped, paused';
  return breaker.failures ? `Closed, ${count(breaker.failures, 'failure')} in a row` : 'Closed';
}
