// Commits and documents go the way of a conversation: redacted, distilled with quotes, logged, and compiled to drafts.

import { UserError } from "../../base/errors.ts";
import { chunkBySize, groupBy } from "../../base/lists.ts";
import { clip, count } from "../../base/text.ts";
import { CODE_CHECKS } from "../../code/checks.ts";
import { authorName } from "../../git/revisions.ts";
import { cleanMessages } from "../../learn/capture/excerpts.ts";
import { compile, readBacklog } from "../../learn/compile/compile.ts";
import { distil } from "../../learn/flush/distil.ts";
import { addEntry } from "../../learn/flush/entry.ts";
import { type Passage, whoSaid } from "../../learn/flush/prove.ts";
import { type ModelRun, modelRun } from "../../model/ask.ts";
import { prompt } from "../../model/prompts.ts";
import { transact } from "../../project/journal.ts";
import { hasDrafts } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { isImported, uncompiled } from "../../wiki/log.ts";
import type { NewEntry } from "../../wiki/log-edit.ts";
import { detailsOf, type Note, withDetails } from "../../wiki/notes.ts";
import { type Call, type Result, requireWiki, whenIdle } from "../command.ts";
import type { Line } from "../output.ts";
import { showCompile } from "../reports.ts";
import { type Importable, markRead, withoutRead } from "./candidates.ts";
import { type CommitChoice, pickCommits } from "./commits.ts";
import { pickDocuments } from "./documents.ts";

/** A candidate as the model reads it. */
type Item = Importable & { messages: Passage[] };
/** `reads` are what goes to the model together. `value` and `lines` say what there is to import. */
type ImportPlan = { reads: Item[][]; value: object; lines: Line[] };
type Flags = CommitChoice & { git?: boolean; dryRun?: boolean };

/** An article should point to a document, and not repeat it: hence few notes. */
const LIMITS = {
  commit: { chars: 2000, perRead: 20, notes: 2 },
  document: { chars: Number.POSITIVE_INFINITY, perRead: 3, notes: 6 },
};
const READ_CHARS = 60_000;
const CALLS_PER_READ = 5;
const MIN_CALLS = 10;
const MAX_TITLE_CHARS = 80;
const MAX_SUBJECT_CHARS = 72;
const EARLIER_DRAFTS = "Earlier drafts await you. Run cwm review, then cwm compile for the drafts of these.";

export async function importWritten(call: Call<Flags>, project: Project): Promise<Result> {
  if (call.flags.dryRun) return showPlan(await planImport(call, project));
  return whenIdle(call, requireWiki(project), async () => runImport(call, project, await planImport(call, project)));
}

async function planImport(call: Call<Flags>, project: Project): Promise<ImportPlan> {
  const { git } = call.flags;
  const { picked, passedOver } = git
    ? pickCommits(project, call.flags)
    : { picked: pickDocuments(project, call), passedOver: 0 };
  const items: Item[] = [];
  for (const each of withoutRead(project, picked)) items.push({ ...each, messages: await messagesOf(project, each) });
  const reads = chunkBySize(items, {
    sizeOf: (item) => charsOf([item]),
    maxSize: READ_CHARS,
    mayJoin: (read, { role }) => read.length < LIMITS[role].perRead,
  });
  const noun = git ? "commit" : "document";
  const known = picked.length - items.length;
  const lines = [
    picked.length === 0 && git
      ? "Nothing to import: no commit here is a revert, or a fix whose message says why."
      : `${count(items.length, `new ${noun}`)} to read${known > 0 ? `; ${known} read before` : ""}.`,
    passedOver > 0 && `${count(passedOver, "less likely commit")} left out; --all takes those too.`,
  ];
  return { reads, value: { [`${noun}s`]: items.map(({ name }) => name), known, passedOver }, lines };
}

/** It covers repairs and compile too. */
const mostCalls = (reads: Item[][]): number => Math.max(MIN_CALLS, reads.length * CALLS_PER_READ);
const subjectOf = ({ messages }: Item): string => messages[0]?.text.split("\n")[0] ?? "";

function showPlan({ reads, value, lines }: ImportPlan): Result {
  const [calls, chars] = [reads.length, charsOf(reads.flat())];
  const maxCalls = calls > 0 ? mostCalls(reads) : 0;
  const listed = reads.flat().map((item) => `  ${item.name} ${clip(subjectOf(item), MAX_SUBJECT_CHARS)}`);
  const cost = `Reading ${chars} characters takes ${count(calls, "model call")}; with repairs and compile, at most ${maxCalls}.`;
  return {
    value: { ...value, chars, calls, maxCalls, dryRun: true },
    lines: [...listed, ...lines, calls > 0 ? cost : "That takes no model call."],
  };
}

function charsOf(items: Item[]): number {
  return items.flatMap(({ messages }) => messages).reduce((sum, { text }) => sum + text.length, 0);
}

async function messagesOf({ root }: Project, { id, role, text, files }: Importable): Promise<Passage[]> {
  const given = [{ role: "commit" as const, text }, ...files.map((file) => ({ role: "edit" as const, text: file }))];
  const messages = given.map((each) => ({ ...each, id, at: 0, cwd: root }));
  const clean = await cleanMessages(messages, [root]);
  // Cut only now: a secret that is cut in two would not be found.
  return clean.map((message) => ({
    role: message.role === "edit" ? "edit" : role,
    text: clip(message.text, LIMITS[role].chars),
  }));
}

/** The caller holds the worker lock. */
async function runImport(call: Call, project: Project, plan: ImportPlan): Promise<Result> {
  const waits = plan.reads.length > 0 && project.store.whyEntriesWait();
  if (waits) throw new UserError(`Nothing can be imported just now: ${waits}.`);
  const model = modelRun({ caller: "person" });
  const { entries, dropped, failure } = await readAll(call, project, model, plan.reads);
  const { calls } = model.spent;
  const compiled = failure ? undefined : await draftImported(call, project, mostCalls(plan.reads) - calls);
  const shown = compiled && showCompile(project, compiled, false);
  const total = (field: "calls" | "tokens" | "costUsd"): number => model.spent[field] + (compiled?.[field] ?? 0);
  const spent = { calls: total("calls"), tokens: total("tokens"), costUsd: total("costUsd") };
  const unproven = dropped > 0 ? `, and dropped ${count(dropped, "note")}` : "";
  const lines = [
    ...plan.lines,
    calls > 0 && `Wrote ${count(entries, "entry", "entries")} in ${count(calls, "model call")}${unproven}.`,
    !!failure && `The import stopped: ${failure} Run it again to go on.`,
    ...(shown?.lines ?? [entries > 0 && hasDrafts(project) && EARLIER_DRAFTS]),
  ];
  const outcome = { stopped: failure ?? null, compiled: shown?.value ?? null, dryRun: false };
  return {
    value: { ...plan.value, entries, dropped, ...spent, ...outcome },
    lines,
    failed: !!failure || shown?.failed,
  };
}

/**
 * What has been read stays read, so a run that stops for a `failure` can be run again. `dropped` counts the notes whose
 * quotes were not found, or that were too many.
 */
async function readAll({ progress }: Call, project: Project, model: ModelRun, reads: Item[][]) {
  const { config } = project;
  const reader = { ...project, config: { ...config, maxFlushTurns: Math.min(2, config.maxFlushTurns) } };
  const addendum = `\n${prompt("import", config.language)}`;
  const total = { entries: 0, dropped: 0 };
  for (const [index, items] of reads.entries()) {
    progress(`Reading part ${index + 1} of ${reads.length}`);
    const excerpt = { date: items[0]?.date ?? "", messages: items.flatMap(({ messages }) => messages) };
    const { notes, dropped, failure } = await distil(reader, excerpt, { model, code: CODE_CHECKS, addendum });
    if (failure) return { ...total, failure: failure.cause };
    const entries = toEntries(items, notes, authorName(project));
    for (const entry of entries) transact(project, () => addEntry(project, entry));
    transact(project, () => [markRead(project, items)]);
    total.entries += entries.length;
    total.dropped += dropped + notes.length - entries.flatMap((entry) => entry.notes).length;
  }
  return { ...total, failure: undefined };
}

/** Undefined where there is nothing to compile, or earlier drafts stand in the way. */
async function draftImported({ progress }: Call, project: Project, callsLeft: number) {
  const waiting = uncompiled(readBacklog(project).entries).filter(isImported);
  if (waiting.length === 0 || hasDrafts(project)) return undefined;
  const config = { ...project.config, maxCompileTurns: Math.min(project.config.maxCompileTurns, callsLeft) };
  const options = { pending: true, caller: "person", code: CODE_CHECKS, onProgress: progress } as const;
  return compile({ ...project, config }, waiting, options);
}

/** A note belongs to the candidate that holds its quote. A todo from the past may be long done. */
function toEntries(items: Item[], notes: Note[], by: string | undefined): NewEntry[] {
  const holderOf = ({ quote = "" }: Note): Item | undefined =>
    items.findLast(({ messages }) => whoSaid(quote, messages).length > 0);
  const lasting = notes.filter(({ kind }) => kind !== "todo");
  const held = groupBy(lasting, holderOf);
  const read = items.flatMap((item) => (held.has(item) ? [] : item.id)).join();
  return items
    .filter((item) => held.has(item))
    .map((item, index) => {
      const { id, date, time, meta, role, name } = item;
      const own = (held.get(item) ?? []).slice(0, LIMITS[role].notes).map((note) => fitNote(note, item));
      const title = role === "commit" ? `Commit ${name}: ${subjectOf(item)}` : name;
      const head = { ...meta, by, read: index === 0 ? read : undefined };
      return { id, date, time, title: clip(title.replace(/[`*[\]<>]/g, ""), MAX_TITLE_CHARS), meta: head, notes: own };
    });
}

/** It keeps only its own commit's files. A document's relative links would lead nowhere from the log. */
function fitNote(note: Note, { files }: Item): Note {
  const details = detailsOf(note.text.replace(/\[([^[\]]*)\]\((?!\w+:)[^()\s]*\)/g, "$1"));
  return { ...note, text: withDetails({ ...details, files: details.files.filter((file) => files.includes(file)) }) };
}
