// Makes changes, and says how they went. A change resolves to the sentence to show.

import { h, render } from './dom.js';
import { button } from './parts.js';

const NOTICE_MILLIS = 6000;
const notice = document.getElementById('notice');
const dialog = document.getElementById('dialog');
let fading;
let redraw;

/** Takes what loads the page again after a change. */
export function whenChanged(refresh) {
  redraw = refresh;
}

/** Returns a button's click handler. The button rests until its work is done, and shows what came of it. */
export const once = (work) => async ({ currentTarget: pressed }) => {
  if (pressed.ariaBusy === 'true') return;
  pressed.ariaBusy = 'true';
  try {
    await work();
  } catch (refusal) {
    say(refusal.message, 'bad');
  }
  pressed.ariaBusy = null;
};

/** Returns the click handler of a button that makes a change without asking. */
export const act = (perform) => once(async () => done(await perform()));

/** Asks first. A refusal shows in the dialog, which keeps what was typed. */
export function ask({ title, text, fields, confirm, tone = 'primary', perform }) {
  let busy = false;
  const show = (problem) => render(dialog,
    h('form', { onsubmit: submit },
      h('h2', { id: 'dialog-title' }, title),
      [text].flat().map((paragraph) => paragraph && h('p.quiet', {}, paragraph)),
      fields && h('div.fields', {}, fields),
      h('p.failures', { role: 'alert' }, problem),
      h('div.actions', {}, button('Back', closeDialog), h('button', { class: tone, 'aria-busy': String(busy) }, confirm))));

  async function submit(event) {
    event.preventDefault();
    if (busy) return;
    busy = true;
    show();
    const stillOpen = () => event.target.isConnected && dialog.open;
    try {
      const sentence = await perform(Object.fromEntries(new FormData(event.target)));
      if (stillOpen()) closeDialog();
      done(sentence);
    } catch (refusal) {
      busy = false;
      if (stillOpen()) show(refusal.message);
      else say(refusal.message, 'bad');
    }
  }

  render(dialog);
  show();
  dialog.showModal();
}

export function closeDialog() {
  dialog.close();
}

export function say(sentence, tone) {
  render(notice, h('p', { class: tone }, sentence));
  clearTimeout(fading);
  fading = setTimeout(() => render(notice), NOTICE_MILLIS);
}

function done(sentence) {
  say(sentence);
  return redraw();
}

// The second click of a double click, or a key that is held down, would meet whichever button has taken the first one's place.
function swallow(event) {
  if (!event.target.closest('button')) return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener('click', (event) => event.detail > 1 && swallow(event), { capture: true });
addEventListener('keydown', (event) => event.repeat && event.key === 'Enter' && swallow(event), { capture: true });
