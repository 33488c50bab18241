// Shows the page that the address names, and keeps it current.

import { get } from './api.js';
import { batchesPage, batchPage } from './batches.js';
import { h, render } from './dom.js';
import { jobPage } from './job.js';
import { jobsPage } from './jobs.js';
import { limitPage } from './limit.js';
import { overviewPage } from './overview.js';
import { badge, empty, heading } from './parts.js';

const REFRESH_MILLIS = 2000;
const main = document.getElementById('page');
let access;
let live = true;
let timer;
let latest = 0;
let shown;

function load(path, parameters) {
  const job = path.match(/^\/jobs\/(\w+)$/);
  if (job) return jobPage(job[1], access);
  const batch = path.match(/^\/batches\/(\w+)$/);
  if (batch) return batchPage(batch[1], access);
  if (path === '/batches') return batchesPage(parameters, access);
  if (path === '/jobs') return jobsPage(parameters, access);
  if (path === '/limit') return limitPage(parameters, access);
  return overviewPage();
}

async function refresh() {
  clearTimeout(timer);
  const turn = ++latest;
  const started = performance.now();
  const address = location.hash;
  const [, path, query] = address.match(/^#?([^?]*)\??(.*)$/);
  let page;
  let trouble;
  try {
    access ??= await get('/access');
    page = await load(path, Object.fromEntries(new URLSearchParams(query)));
  } catch (refusal) {
    const title = { 400: 'Bad address', 404: 'Not found' }[refusal.status];
    if (title) page = { title, content: [heading(title), empty(refusal.message)] };
    else trouble = refusal.message;
  }
  // A slow answer must not replace the page that was opened after it was asked for.
  if (turn !== latest) return;
  if (page) show(page, address, path);
  showFrame(path, trouble);
  // A database that is slow to answer is asked less often.
  if (live && !document.hidden) timer = setTimeout(refresh, Math.max(REFRESH_MILLIS, 3 * (performance.now() - started)));
}

function show({ title, content }, address, path) {
  const focused = main.contains(document.activeElement);
  const arrived = shown && shown.title !== title;
  document.title = `${title} · Queuety`;
  render(main, h('div.page', { key: path + title }, content));
  if (shown?.address !== address) main.querySelector('form')?.reset();
  if (arrived) scrollTo(0, 0);
  if (arrived || (focused && !main.contains(document.activeElement))) main.querySelector('h1').focus({ preventScroll: true });
  shown = { title, address };
}

function showFrame(path, trouble) {
  const current = path.match(/^\/(jobs|batches)/)?.[1] ?? '';
  const link = (name, label) => h('a', { href: `#/${name}`, 'aria-current': name === current && 'page' }, label);
  render(document.getElementById('sections'), link('', 'Overview'), link('jobs', 'Jobs'), link('batches', 'Batches'));
  render(document.getElementById('state'),
    access?.write === false && badge('Read-only'),
    h('button.live', { type: 'button', class: trouble && 'broken', 'aria-pressed': String(live), title: 'Refresh by itself', onclick: toggleLive }, 'Live'));
  render(document.getElementById('trouble'), trouble && h('p', {}, trouble, shown && ' What you see may be out of date.'));
  main.classList.toggle('stale', Boolean(trouble));
}

function toggleLive() {
  live = !live;
  refresh();
}

addEventListener('hashchange', refresh);
addEventListener('changed', refresh);
document.addEventListener('visibilitychange', () => live && !document.hidden && refresh());
refresh();
