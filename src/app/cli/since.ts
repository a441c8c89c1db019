import { InvalidArgumentError } from "commander";
import { DAY_MS } from "../../base/time.ts";

/** The value of a `--since` flag, in epoch milliseconds. */
export function parseSince(text: string): number {
  if (/^\d+d$/.test(text)) return Date.now() - Number.parseInt(text, 10) * DAY_MS;
  const [year = 0, month = 0, day = 0] = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$/.exec(text)?.slice(1).map(Number) ?? [];
  const date = new Date(year, month - 1, day);
  if (date.getMonth() === month - 1 && date.getDate() === day) return date.getTime();
  throw new InvalidArgumentError("Give a date with the year first, like 2026-11-01, or a number of days, like 14d.");
}
