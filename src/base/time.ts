export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

const pad = (value: number): string => String(value).padStart(2, "0");

export function localDate(at: Date): string {
  return `${at.getFullYear()}-${pad(at.getMonth() + 1)}-${pad(at.getDate())}`;
}

export function localTime(at: Date): string {
  return `${pad(at.getHours())}:${pad(at.getMinutes())}`;
}

// A time in the future was written by a wrong clock, and is not believed: it counts as long ago. So it ends no wait
// late, and is newer than nothing. Compare a stored time with the present only through these.

/** Clocks that share a state, such as a devcontainer's, differ by less than this. */
const DRIFT_MS = 10 * MINUTE_MS;
/** A teammate's date may be this far ahead of ours. */
const TIME_ZONE_DAYS = 2;

export function isFuture(at: number, now = Date.now()): boolean {
  return at > now + DRIFT_MS;
}

/** Milliseconds from a time until now. */
export function ageOf(at: number, now = Date.now()): number {
  return isFuture(at, now) ? Infinity : now - at;
}

/** A `YYYY-MM-DD` date for comparing with others: empty, and so the oldest, where it lies in the future. */
export function believedDate(date: string, now = new Date()): string {
  return date > localDate(new Date(now.getTime() + TIME_ZONE_DAYS * DAY_MS)) ? "" : date;
}

/** Whole days from a `YYYY-MM-DD` date to today. */
export function daysSince(date: string, now: Date): number {
  if (believedDate(date, now) !== date) return Infinity;
  return Math.round((Date.parse(localDate(now)) - Date.parse(date)) / DAY_MS);
}
