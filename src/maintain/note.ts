import { UserError } from "../base/errors.ts";
import { hash } from "../base/hash.ts";
import { dropPrivate } from "../base/redact/private.ts";
import { redactAll } from "../base/redact/redact.ts";
import { clip, lettersOf, oneLine, toLf } from "../base/text.ts";
import { localDate, localTime } from "../base/time.ts";
import { addEntry } from "../learn/flush/entry.ts";
import { whyEntriesWait } from "../learn/writes.ts";
import { currentBranch } from "../project/branches.ts";
import { authorName, headCommit } from "../project/git.ts";
import { readDays } from "../project/logs.ts";
import type { Project } from "../project/project.ts";
import { transact } from "../project/state/journal.ts";
import { enqueue } from "../project/state/queue.ts";
import { retractedHere } from "../project/state/verdicts.ts";
import { forWriting } from "../project/team/writer.ts";
import type { NewEntry } from "../wiki/log-edit.ts";
import type { Note } from "../wiki/notes.ts";
import { retractionsOf } from "../wiki/retraction.ts";

const MAX_NOTE_CHARS = 4000;
const MAX_TITLE_CHARS = 60;

/** Adds an entry by hand. `file` is undefined where the same note was already added that day. */
export async function addNote(
  checkout: Project,
  given: string,
  kind: Note["kind"],
  now: Date,
): Promise<{ id: string; file?: string; waits?: string; hadPrivate: boolean }> {
  if (given.length > MAX_NOTE_CHARS) {
    throw new UserError(`A note holds at most ${MAX_NOTE_CHARS} characters. Split it, or write an article by hand.`);
  }
  const project = forWriting(checkout);
  const whole = toLf(given);
  const open = dropPrivate(whole);
  const [redacted = ""] = await redactAll([open]);
  const [text = ""] = await redactAll([oneLine(redacted)]);
  if (!lettersOf(text)) throw new UserError('The note is empty. Give its text: cwm note "Refunds never retry."');
  const date = localDate(now);
  const by = authorName(project);
  let id = hash(`note ${date} ${by} ${text}`, 8);
  // A person may say again what they once forgot or rejected.
  const retracted = new Set([...retractedHere(project), ...retractionsOf(readDays(checkout, [date])).keys()]);
  while (retracted.has(id)) id = hash(id, 8);
  // Under Claude Code, as with /learn, the wording is the agent's.
  const entry = {
    id,
    date,
    time: localTime(now),
    title: clip(text.replace(/[`*_[\]<>]/g, ""), MAX_TITLE_CHARS),
    meta: { session: "note", by, commit: headCommit(project), branch: currentBranch(project.root) },
    notes: [{ kind, status: "confirmed" as const, byUser: !project.env.CLAUDECODE, text }],
  };
  return { id, ...writeOrQueue(project, entry), hadPrivate: open !== whole };
}

/** An entry that cannot be written just now waits in the queue, like one from a session. */
function writeOrQueue(project: Project, entry: NewEntry): { file?: string; waits?: string } {
  let waits = whyEntriesWait(project);
  try {
    if (!waits) return { file: transact(project, () => addEntry(project, entry))[0]?.file };
  } catch (error) {
    if (!(error instanceof UserError && project.writer)) throw error;
    waits = error.message.replace(/\.$/, "");
  }
  const { id, date, time } = entry;
  transact(project, () => [enqueue(project, { session: id, root: project.root, date, time, messages: [], entry }, 0)]);
  return { waits };
}
