// The user's line at the start: what was learnt since last time, and what waits for them. Usually there is none.

import { readIfThere, writeWithoutFsync } from "../base/files.ts";
import { chunkBySize } from "../base/lists.ts";
import { clip, count, oneLine } from "../base/text.ts";
import { findLostLines } from "../history/lost.ts";
import { listOperations, toldPath } from "../history/operations.ts";
import { shellQuote } from "../project/command.ts";
import { retractedHere } from "../project/logs.ts";
import type { Project } from "../project/project.ts";
import { describeUnshared } from "../team/record.ts";
import { renderGuard } from "../wiki/guards.ts";
import { isImported } from "../wiki/log.ts";
import type { NewEntry } from "../wiki/log-edit.ts";
import { detailsOf, type Note } from "../wiki/notes.ts";

const MAX_NOTE_CHARS = 90;
/** The line is cut at its end, where the problems stand. */
const MAX_GUARDS_CHARS = 700;
const MAX_CLAIM_CHARS = 300;

/** What was learnt is told once, unless the start is `dry`. */
export function describeNews(project: Project, dry: boolean): string[] {
  const learnt = takeNews(project, dry);
  const more = learnt.length > 1 ? ` and ${count(learnt.length - 1, "more note")}` : "";
  const lost = new Set(findLostLines(project, "recent").map(({ id }) => id)).size;
  const guards = learnt.flatMap((note) => describeGuard(project, note) ?? []);
  const messages = [
    learnt.length > 0 &&
      `Learnt since last time: "${clip(oneLine(learnt.at(-1)?.text ?? ""), MAX_NOTE_CHARS)}"${more} (cwm log).`,
    ...(chunkBySize(guards, { sizeOf: ({ length }) => length, maxSize: MAX_GUARDS_CHARS })[0] ?? []),
    lost > 0 &&
      `A reset or checkout took the compiled lines of ${count(lost, "entry", "entries")}: cwm compile --again restores them.`,
    describeUnshared(project),
  ];
  return messages.filter((message) => typeof message === "string");
}

/** Only a person makes a `Never:`, so one who said the word is given the command. */
function describeGuard({ config }: Project, { text, wouldStop, saidNever }: Note): string | undefined {
  const { claim, guards } = detailsOf(oneLine(text));
  if (guards.length === 0 || !config.guards) return undefined;
  const shown = guards.map(renderGuard).join(" ");
  if (wouldStop) return `A new guard would stop ${wouldStop}, so it waits for cwm review. ${shown}`;
  const flags = guards.map((guard) => `--never ${shellQuote(renderGuard(guard).replace(/^\w+: |\.$/g, ""))}`);
  const command = `cwm note ${claim.length > MAX_CLAIM_CHARS ? "TEXT" : shellQuote(claim)} ${flags.join(" ")}`;
  const effect = config.compilePending ? "waits for cwm review" : "stops such a call once";
  return `A new guard ${effect}. ${shown}${saidNever ? ` To make it a Never, run in a terminal: ${command}` : ""}`;
}

/** Oldest first. Unless `dry`, they count as told from now on. */
function takeNews(project: Project, dry: boolean): Note[] {
  const operations = listOperations(project, { kind: "entry", after: readIfThere(toldPath(project)) });
  const newest = operations.at(-1);
  if (!newest) return [];
  if (!dry) writeWithoutFsync(toldPath(project), newest.id);
  const retracted = retractedHere(project);
  const isNews = (entry: NewEntry): boolean =>
    entry.meta.session !== "note" && !isImported(entry) && !retracted.has(entry.id);
  return operations.flatMap(({ entry }) => (entry && isNews(entry) ? entry.notes : []));
}
