import { html } from './dom.js';

const UNITS = [['d', 86400], ['h', 3600], ['min', 60], ['s', 1]];
const clock = { zone: 'UTC', ahead: 0 };

/** Times are shown in the project's zone, and ages by the service's clock. */
export function setClock({ zone, now }) {
  clock.zone = zone === 'Z' ? 'UTC' : zone.replace(/^(UTC|GMT|UT)(?=[+-])/, '');
  clock.ahead = Date.parse(now) - Date.now();
}

export const count = (number) => number?.toLocaleString('en');

export const compact = (number) => number.toLocaleString('en', { notation: 'compact', maximumFractionDigits: 1 });

export const percent = (share) => share.toLocaleString('en', { style: 'percent', maximumFractionDigits: 2 });

export const plural = (number, word) => `${count(number)} ${word}${number === 1 ? '' : 's'}`;

export function span(seconds) {
  const [unit, size] = UNITS.find(([, least]) => seconds >= least * 2) ?? UNITS.at(-1);
  return `${Math.floor(Math.max(0, seconds) / size)} ${unit}`;
}

export const took = (millis) => (millis < 2000 ? `${millis} ms` : span(millis / 1000));

// Swedish writes dates as ISO 8601 does.
export const moment = (instant) => new Date(instant).toLocaleString('sv', { timeZone: clock.zone });

export function ago(instant) {
  if (!instant) {
    return html('span.quiet', {}, 'never');
  }
  const seconds = (Date.now() + clock.ahead - Date.parse(instant)) / 1000;
  return html('time', { datetime: instant, title: moment(instant) }, seconds < 5 ? 'just now' : `${span(seconds)} ago`);
}
