import { UserError } from "../base/errors.ts";
import { relativePath } from "../base/files.ts";
import { hash } from "../base/hash.ts";
import { clip, lettersOf, oneLine, toLf } from "../base/text.ts";
import { localDate, localTime } from "../base/time.ts";
import { currentBranch } from "../git/head.ts";
import { shortCommit } from "../git/revisions.ts";
import { authorName } from "../git/settings.ts";
import { enqueue } from "../learn/capture/queue.ts";
import { addEntry } from "../learn/flush/entry.ts";
import { transact } from "../project/journal.ts";
import { readDays } from "../project/logs.ts";
import type { Project } from "../project/project.ts";
import { retractedHere } from "../project/verdicts.ts";
import { dropPrivate } from "../redact/private-spans.ts";
import { redactAll } from "../redact/redact.ts";
import { readTeamRecord } from "../team/record.ts";
import type { NewEntry } from "../wiki/log-edit.ts";
import type { Note } from "../wiki/notes.ts";
import { retractionsOf } from "../wiki/retraction.ts";
import { type Call, currentProject, type Result, textOf } from "./command.ts";

const NOTE = { name: "A note", chars: 4000, cure: "Split it, or write an article by hand." };
const MAX_TITLE_CHARS = 60;

export async function run(call: Call<{ kind: Note["kind"] }>): Promise<Result> {
  const project = currentProject(call);
  const text = await textOf(call, call.args, NOTE);
  const { id, file, waits, hadPrivate } = await addNote(project, text, call.flags.kind, new Date());
  if (hadPrivate) call.warn("What followed <private>, up to </private> or the end, was left out.");
  const path = file ? relativePath(project.root, file) : null;
  const where = project.store.name === "branch" ? ` on ${readTeamRecord(project).branch || "your branch"}` : "";
  const unwritten = waits ? `Entry ${id} is kept, and waits: ${waits}.` : `Entry ${id} already says that.`;
  return { value: { id, path }, lines: [path ? `Added entry ${id} to ${path}${where}` : unwritten] };
}

/** Adds an entry by hand. `file` is undefined where the same note was already added that day. */
async function addNote(
  project: Project,
  given: string,
  kind: Note["kind"],
  now: Date,
): Promise<{ id: string; file?: string; waits?: string; hadPrivate: boolean }> {
  const whole = toLf(given);
  const open = dropPrivate(whole);
  const [redacted = ""] = await redactAll([open]);
  const [text = ""] = await redactAll([oneLine(redacted)]);
  if (!lettersOf(text)) throw new UserError('The note is empty. Give its text: cwm note "Refunds never retry."');
  const date = localDate(now);
  const by = authorName(project);
  let id = hash(`note ${date} ${by} ${text}`, 8);
  // A person may say again what they once forgot or rejected.
  const retracted = new Set([...retractedHere(project), ...retractionsOf(readDays(project, [date])).keys()]);
  while (retracted.has(id)) id = hash(id, 8);
  // Under Claude Code, as with /learn, the wording is the agent's.
  const entry = {
    id,
    date,
    time: localTime(now),
    title: clip(text.replace(/[`*_[\]<>]/g, ""), MAX_TITLE_CHARS),
    meta: { session: "note", by, commit: shortCommit(project), branch: currentBranch(project) },
    notes: [{ kind, status: "confirmed" as const, byUser: !project.env.CLAUDECODE, text }],
  };
  return { id, ...writeOrQueue(project, entry), hadPrivate: open !== whole };
}

/** An entry that cannot be written just now waits in the queue, like one from a session. */
function writeOrQueue(project: Project, entry: NewEntry): { file?: string; waits?: string } {
  const waits = project.store.whyEntriesWait();
  if (!waits) return { file: transact(project, () => addEntry(project, entry))[0]?.file };
  const { id, date, time } = entry;
  transact(project, () => [enqueue(project, { session: id, root: project.root, date, time, messages: [], entry }, 0)]);
  return { waits };
}
