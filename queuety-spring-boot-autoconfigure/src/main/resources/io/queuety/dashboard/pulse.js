// Finds out within seconds whether the database answers. A page's own requests cannot tell: in an outage they wait half a
// minute for a connection, and over a large table they are slow anyway.

import { get, SILENCE } from './api.js';

const BEAT_MILLIS = 1000;
const LATE_MILLIS = 2500;
const LOST_MILLIS = 5000;

/** Asks while `wanted()`, and calls `report` after each beat with what is wrong, if anything, and whether it has failed. */
export async function watch(wanted, report) {
  for (;;) {
    const pause = new Promise((resolve) => { setTimeout(resolve, BEAT_MILLIS); });
    if (wanted()) await beat(report);
    else if (!document.hidden) report();
    await pause;
  }
}

async function beat(report) {
  const late = setTimeout(() => report(SILENCE, false), LATE_MILLIS);
  const problem = await get('/clock', {}, AbortSignal.timeout(LOST_MILLIS)).then(() => undefined, (refusal) => refusal.message);
  clearTimeout(late);
  report(problem, Boolean(problem));
}
