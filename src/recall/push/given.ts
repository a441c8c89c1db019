// Which lines each agent of a session already has. A session's record is only ever appended to, and each reader works
// the same answer out of it, so hooks that run at the same time need no lock. It holds no text of the wiki.

import fs from "node:fs";
import { listNames, removeFile } from "../../base/files.ts";
import { hash } from "../../base/hash.ts";
import { parseJson } from "../../base/json.ts";
import { tally } from "../../base/lists.ts";
import { ageOf, DAY_MS } from "../../base/time.ts";
import { appendStateLine, readStateLines, type Store, statePath } from "../../project/state.ts";
import { symptomKey } from "../../text/symptoms.ts";

/** `subagent` is empty for the main agent. */
export type Reader = { session: string; subagent: string };
/** `pushedChars` counts since the last compaction. */
export type Given = { prints: Set<string>; pushedChars: number };

/** A start with `fresh` follows the loss of all context. A push has `chars`, and the `id` by which its hook finds it. */
type Gift = { to: string; prints: string[]; fresh?: boolean; chars?: number; id?: string };

export const MAX_PUSHED_CHARS = 10_000;
/** A failure whose line was pushed in this many sessions keeps coming back in spite of it. */
export const STUBBORN_SESSIONS = 3;
const RECENT_MS = 30 * DAY_MS;
const FOLDER = "given";
const KEPT_SESSIONS = 100;
/** One byte for each push. */
const TALLY = "pushes";

const recordOf = ({ session }: Reader): string => `${FOLDER}/${hash(session)}`;

/** A line is new again at the moment of its symptom, as it has a print of its own there. It also needs no room. */
export const printAtSymptom = (print: string, symptom: string): string => `${print}!${hash(symptomKey(symptom), 8)}`;
export const isAtSymptom = (print: string): boolean => print.includes("!");
export const linePrint = (print: string): string => print.replace(/!.*/, "");

/** Gives the number of last month's sessions into which a line was pushed for a symptom. */
export function readPushedSymptoms(store: Store): (symptom: string) => number {
  const endings = listNames(statePath(store, FOLDER)).flatMap((name) => {
    const changed = fs.statSync(statePath(store, FOLDER, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const record = ageOf(changed) < RECENT_MS ? readStateLines(store, `${FOLDER}/${name}`).join() : "";
    return [...new Set(record.match(/!\w+/g))];
  });
  const sessions = tally(endings);
  return (symptom) => sessions.get(printAtSymptom("", symptom)) ?? 0;
}

export function recordStartText(store: Store, reader: Reader, prints: string[], fresh: boolean): void {
  append(store, reader, { to: reader.subagent, prints, fresh });
  const names = listNames(statePath(store, FOLDER));
  if (names.length <= 2 * KEPT_SESSIONS) return;
  const records = names.map((name) => statePath(store, FOLDER, name));
  const times = new Map(records.map((file) => [file, fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0]));
  records.sort((a, b) => (times.get(b) ?? 0) - (times.get(a) ?? 0));
  for (const file of records.slice(KEPT_SESSIONS)) removeFile(file);
}

export function readGiven(store: Store, reader: Reader): Given {
  return replay(store, reader).given;
}

/** False where another hook was first with one of the lines, or with the last of the room. */
export function claimPush(store: Store, reader: Reader, prints: string[], chars: number): boolean {
  const id = `${process.pid}-${Math.random()}`;
  append(store, reader, { to: reader.subagent, prints, chars, id });
  const granted = replay(store, reader).granted.has(id);
  if (granted) appendStateLine(store, TALLY, "");
  return granted;
}

export function countPushes(store: Store): number {
  return fs.statSync(statePath(store, TALLY), { throwIfNoEntry: false })?.size ?? 0;
}

function append(store: Store, reader: Reader, gift: Gift): void {
  appendStateLine(store, recordOf(reader), JSON.stringify(gift));
}

function replay(store: Store, reader: Reader): { given: Given; granted: Set<string | undefined> } {
  let given: Given = { prints: new Set(), pushedChars: 0 };
  const granted = new Set<string | undefined>();
  // A full disk can tear a line.
  const gifts = readStateLines(store, recordOf(reader)).flatMap((line) => (parseJson(line) as Gift | undefined) ?? []);
  for (const { to, prints, fresh, chars = 0, id } of gifts) {
    if (to !== reader.subagent) continue;
    if (fresh) given = { prints: new Set(), pushedChars: 0 };
    const lacksRoom = given.pushedChars + chars > MAX_PUSHED_CHARS && !prints.some(isAtSymptom);
    if (id && (lacksRoom || prints.some((print) => given.prints.has(print)))) continue;
    for (const print of prints) given.prints.add(print).add(linePrint(print));
    given.pushedChars += chars;
    granted.add(id);
  }
  return { given, granted };
}
