import { HOSTS } from "../agents/table.ts";
import { UserError } from "../base/errors.ts";
import { relativePath } from "../base/files.ts";
import { hash } from "../base/hash.ts";
import { clip, lettersOf, oneLine, toLf } from "../base/text.ts";
import { localDate, localTime } from "../base/time.ts";
import { currentBranch } from "../git/head.ts";
import { authorName, shortCommit } from "../git/revisions.ts";
import { echoRemover, readRecentSpans } from "../learn/capture/excerpts.ts";
import { enqueue } from "../learn/capture/queue.ts";
import { addEntry } from "../learn/flush/entry.ts";
import { transact } from "../project/journal.ts";
import { readDays, retractedHere } from "../project/logs.ts";
import type { Project } from "../project/project.ts";
import { dropPrivate } from "../redact/private-spans.ts";
import { redactAll } from "../redact/redact.ts";
import { readTeamRecord } from "../team/record.ts";
import { findPatternFault, type Guard, mergeGuards, renderGuard, splitGuards, takeGuards } from "../wiki/guards.ts";
import type { NewEntry } from "../wiki/log-edit.ts";
import type { Note } from "../wiki/notes.ts";
import { retractionsOf } from "../wiki/retraction.ts";
import { type Call, currentProject, type Result, readArgument, UsageError } from "./command.ts";

const NOTE = { name: "A note", chars: 4000, cure: "Split it, or write an article by hand." };
const MAX_TITLE_CHARS = 60;

type Flags = { kind: Note["kind"]; before?: string[]; never?: string[] };

export async function run(call: Call<Flags>): Promise<Result> {
  const project = currentProject(call);
  const whole = toLf(await readArgument(call, call.args, NOTE));
  const open = dropPrivate(whole);
  const unsaid = isUnderAgent(call.env) ? echoRemover(readRecentSpans(project))(open) : open;
  const entry = await entryOf(project, noteOf(call, unsaid));
  const { id, date, time } = entry;
  // An entry that cannot be written just now waits in the queue, like one from a session.
  const waits = project.store.whyEntriesWait();
  const excerpt = { session: id, root: project.root, date, time, messages: [], entry };
  const [written] = transact(project, () => (waits ? [enqueue(project, excerpt, 0)] : addEntry(project, entry)));
  if (unsaid !== open) call.warn("What repeated a <private> span of the session was left out.");
  if (open !== whole) call.warn("What followed <private>, up to </private> or the end, was left out.");
  const path = written && !waits ? relativePath(project.root, written.file) : null;
  const where = project.store.name === "branch" ? ` on ${readTeamRecord(project).branch || "your branch"}` : "";
  const unwritten = waits ? `Entry ${id} is kept, and waits: ${waits}.` : `Entry ${id} already says that.`;
  return { value: { id, path }, lines: [path ? `Added entry ${id} to ${path}${where}` : unwritten] };
}

/** As with /learn. The wording is then the agent's. */
function isUnderAgent(env: Call["env"]): boolean {
  return Boolean(env.CLAUDECODE) || HOSTS.some(({ shellVariable }) => shellVariable && env[shellVariable]);
}

function noteOf({ flags, env, warn }: Call<Flags>, text: string): Note {
  const byUser = !isUnderAgent(env);
  const { rest, guards: inText } = byUser ? { rest: text, guards: [] } : takeGuards(text);
  const given = (["before", "never"] as const).flatMap((strength) =>
    (flags[strength] ?? []).map((each) => guardOf(strength, each)),
  );
  const wanted = [...inText, ...given];
  if (!lettersOf(rest)) throw new UserError('The note is empty. Give its text: cwm note "Refunds never retry."');
  if (given.length > 0 && flags.kind === "todo") throw new UsageError("A todo takes no guard. Give --kind rule.");
  if (!byUser && wanted.some(({ strength }) => strength === "never")) {
    warn("Only a person makes a Never, so this is a Before. For a Never, run the command in a terminal of your own.");
  }
  const guards = mergeGuards([], byUser ? wanted : wanted.map((guard) => ({ ...guard, strength: "before" })));
  const kind = given.length > 0 && flags.kind === "fact" ? "rule" : flags.kind;
  return { kind, status: "confirmed", byUser, text: [rest, ...guards.map(renderGuard)].join(" ") };
}

/** From `run git push -f`, or `edit schema/, *.lock`. Backticks keep a pattern's own commas. */
function guardOf(strength: Guard["strength"], given: string): Guard {
  const [, action, list = ""] = /^(run|edit) (.+)/.exec(oneLine(given)) ?? [];
  const example = `--${strength} 'run git push -f' or --${strength} 'edit schema/'`;
  if (action !== "run" && action !== "edit") throw new UsageError(`"${given}" is no guard. Write ${example}.`);
  const patterns = (list.match(/(?<=(?:^|\s)`)[^`]+(?=`)/g) ?? list.split(", ")).map((pattern) => pattern.trim());
  const [fault] = patterns.flatMap((pattern) => findPatternFault(action, pattern) ?? []);
  if (fault) throw new UsageError(`"${given}" is no guard: ${fault}. Write ${example}.`);
  return { strength, action, patterns };
}

/** The same note on the same day has the same id, and so is added once. */
async function entryOf(project: Project, note: Note): Promise<NewEntry> {
  const now = new Date();
  const [redacted = ""] = await redactAll([note.text]);
  const [text = ""] = await redactAll([oneLine(redacted)]);
  const date = localDate(now);
  const by = authorName(project);
  let id = hash(`note ${date} ${by} ${text}`, 8);
  // A person may say again what they once forgot or rejected.
  const retracted = new Set([...retractedHere(project), ...retractionsOf(readDays(project, [{ date }])).keys()]);
  while (retracted.has(id)) id = hash(id, 8);
  return {
    id,
    date,
    time: localTime(now),
    title: clip(splitGuards(text).rest.replace(/[`*_[\]<>]/g, ""), MAX_TITLE_CHARS),
    meta: { session: "note", by, commit: shortCommit(project), branch: currentBranch(project) },
    notes: [{ ...note, text }],
  };
}
