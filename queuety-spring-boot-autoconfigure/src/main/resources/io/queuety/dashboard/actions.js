// Makes changes, and says how they went. A change resolves to the sentence to show.

import { h, render } from './dom.js';
import { button } from './parts.js';

const NOTICE_MILLIS = 6000;
const notice = document.getElementById('notice');
const dialog = document.getElementById('dialog');
let fading;

export async function act(perform) {
  try {
    done(await perform());
  } catch (refusal) {
    say(refusal.message, 'bad');
  }
}

/** Asks first. A refusal shows in the dialog, which keeps what was typed. */
export function ask({ title, text, fields, confirm, tone = 'primary', perform }) {
  let busy = false;
  const show = (problem) => render(dialog,
    h('form', { onsubmit: submit },
      h('h2', { id: 'dialog-title' }, title),
      h('p.quiet', {}, text),
      fields && h('div.fields', {}, fields),
      h('p.failures', { role: 'alert' }, problem),
      h('div.actions', {}, button('Back', () => dialog.close()), h('button', { class: tone, 'aria-busy': String(busy) }, confirm))));

  async function submit(event) {
    event.preventDefault();
    if (busy) return;
    busy = true;
    show();
    try {
      const sentence = await perform(Object.fromEntries(new FormData(event.target)));
      dialog.close();
      done(sentence);
    } catch (refusal) {
      busy = false;
      if (event.target.isConnected && dialog.open) show(refusal.message);
      else say(refusal.message, 'bad');
    }
  }

  render(dialog);
  show();
  dialog.showModal();
}

function done(sentence) {
  say(sentence);
  dispatchEvent(new Event('changed'));
}

function say(sentence, tone) {
  render(notice, h('p', { class: tone }, sentence));
  clearTimeout(fading);
  fading = setTimeout(() => render(notice), NOTICE_MILLIS);
}
