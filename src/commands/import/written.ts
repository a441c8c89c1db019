// Commits and documents go the way of a conversation: redacted, distilled with quotes, logged, and compiled to drafts.
import { UserError } from "../../base/errors.ts";
import { chunkBySize, groupBy } from "../../base/lists.ts";
import { clip } from "../../base/text.ts";
import { CODE_CHECKS } from "../../code/checks.ts";
import { authorName } from "../../git/revisions.ts";
import { cleanMessages } from "../../learn/capture/excerpts.ts";
import { compile, readBacklog } from "../../learn/compile/compile.ts";
import type { CompileReport } from "../../learn/compile/report.ts";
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
import { type Candidate, markRead } from "./candidates.ts";

/** A candidate as the model reads it. */
type Item = Candidate & { messages: Passage[] };
/** `reads` are what goes to the model together. `maxCalls` covers repairs and compile too. */
export type ImportPlan = { reads: Item[][]; chars: number; maxCalls: number };
export type ImportReport = {
  entries: number;
  /** Notes whose quotes were not found, or that were too many. */
  dropped: number;
  calls: number;
  tokens: number;
  costUsd: number;
  /** Why some candidates were not read. */
  failure?: string;
  /** Undefined where there was nothing to compile, or earlier drafts stand in the way. */
  compiled?: CompileReport;
};

/** An article should point to a document, and not repeat it: hence few notes. */
const LIMITS = {
  commit: { chars: 2000, perRead: 20, notes: 2 },
  document: { chars: Number.POSITIVE_INFINITY, perRead: 3, notes: 6 },
};
const READ_CHARS = 60_000;
const CALLS_PER_READ = 5;
const MIN_CALLS = 10;
const MAX_TITLE_CHARS = 80;

export async function planImport(project: Project, candidates: Candidate[]): Promise<ImportPlan> {
  const items: Item[] = [];
  for (const candidate of candidates) items.push({ ...candidate, messages: await messagesOf(project, candidate) });
  const reads = chunkBySize(items, {
    sizeOf: (item) => charsOf([item]),
    maxSize: READ_CHARS,
    mayJoin: (read, { role }) => read.length < LIMITS[role].perRead,
  });
  return { reads, chars: charsOf(items), maxCalls: Math.max(MIN_CALLS, reads.length * CALLS_PER_READ) };
}

function charsOf(items: Item[]): number {
  return items.flatMap(({ messages }) => messages).reduce((sum, { text }) => sum + text.length, 0);
}

async function messagesOf({ root }: Project, { id, role, text, files }: Candidate): Promise<Passage[]> {
  const given = [{ role: "commit" as const, text }, ...files.map((file) => ({ role: "edit" as const, text: file }))];
  const clean = await cleanMessages(
    given.map((each) => ({ ...each, id, at: 0, cwd: root })),
    [root],
  );
  // Cut only now: a secret that is cut in two would not be found.
  return clean.map((message) => ({
    role: message.role === "edit" ? "edit" : role,
    text: clip(message.text, LIMITS[role].chars),
  }));
}

/** The caller holds the worker lock. What has been read stays read, so a run that stops can be run again. */
export async function runImport(
  project: Project,
  plan: ImportPlan,
  onProgress: (message: string) => void,
): Promise<ImportReport> {
  const waits = plan.reads.length > 0 && project.store.whyEntriesWait();
  if (waits) throw new UserError(`Nothing can be imported just now: ${waits}.`);
  const model = modelRun({ caller: "person" });
  const report: ImportReport = { entries: 0, dropped: 0, ...model.spent };
  const { maxFlushTurns, maxCompileTurns } = project.config;
  const reader = { ...project, config: { ...project.config, maxFlushTurns: Math.min(2, maxFlushTurns) } };
  for (const [index, items] of plan.reads.entries()) {
    onProgress(`Reading part ${index + 1} of ${plan.reads.length}`);
    await importItems(reader, model, items, report);
    if (report.failure) return report;
  }
  const waiting = uncompiled(readBacklog(project).entries).filter(isImported);
  if (waiting.length === 0 || hasDrafts(project)) return report;
  const config = { ...project.config, maxCompileTurns: Math.min(maxCompileTurns, plan.maxCalls - report.calls) };
  const compiled = await compile({ ...project, config }, waiting, {
    pending: true,
    caller: "person",
    code: CODE_CHECKS,
    onProgress,
  });
  return { ...report, compiled };
}

async function importItems(project: Project, model: ModelRun, items: Item[], report: ImportReport): Promise<void> {
  const excerpt = { date: items[0]?.date ?? "", messages: items.flatMap(({ messages }) => messages) };
  const addendum = `\n${prompt("import", project.config.language)}`;
  const { notes, dropped, failure } = await distil(project, excerpt, { model, code: CODE_CHECKS, addendum });
  Object.assign(report, model.spent, { failure: failure?.cause });
  if (failure) return;

  const entries = toEntries(items, notes, authorName(project));
  for (const entry of entries) transact(project, () => addEntry(project, entry));
  transact(project, () => [markRead(project, items)]);
  report.entries += entries.length;
  report.dropped += dropped + notes.length - entries.flatMap((entry) => entry.notes).length;
}

/** A note belongs to the candidate that holds its quote. A todo from the past may be long done. */
function toEntries(items: Item[], notes: Note[], by: string | undefined): NewEntry[] {
  const holderOf = ({ quote = "" }: Note): Item | undefined =>
    items.findLast(({ messages }) => whoSaid(quote, messages).length > 0);
  const held = groupBy(
    notes.filter(({ kind }) => kind !== "todo"),
    holderOf,
  );
  const read = items.flatMap((item) => (held.has(item) ? [] : item.id)).join();
  return items
    .filter((item) => held.has(item))
    .map((item, index) => {
      const { id, date, time, meta, role, name, messages } = item;
      const own = (held.get(item) ?? []).slice(0, LIMITS[role].notes).map((note) => fitNote(note, item));
      const title = role === "commit" ? `Commit ${name}: ${messages[0]?.text.split("\n")[0]}` : name;
      const head = { ...meta, by, read: index === 0 ? read : undefined };
      return { id, date, time, title: clip(title.replace(/[`*[\]<>]/g, ""), MAX_TITLE_CHARS), meta: head, notes: own };
    });
}

/** It keeps only its own commit's files. A document's relative links would lead nowhere from the log. */
function fitNote(note: Note, { files }: Item): Note {
  const details = detailsOf(note.text.replace(/\[([^[\]]*)\]\((?!\w+:)[^()\s]*\)/g, "$1"));
  return { ...note, text: withDetails({ ...details, files: details.files.filter((file) => files.includes(file)) }) };
}
