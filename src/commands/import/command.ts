import path from "node:path";
import { clip, count } from "../../base/text.ts";
import { CODE_CHECKS } from "../../code/checks.ts";
import { authorName } from "../../git/revisions.ts";
import { findLostEntries } from "../../history/lost.ts";
import { captureSession } from "../../learn/capture/capture.ts";
import { listTranscripts, type PastSession } from "../../learn/capture/past-sessions.ts";
import { listQueue } from "../../learn/capture/queue.ts";
import { loadKnown } from "../../learn/capture/seen-messages.ts";
import { restore } from "../../learn/flush/entry.ts";
import { work } from "../../learn/worker.ts";
import { readEntries } from "../../project/logs.ts";
import { hasDrafts } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { type Call, currentProject, type Result, requireWiki, UsageError, whenIdle } from "../command.ts";
import type { Line } from "../output.ts";
import { showCompile, showWork } from "../reports.ts";
import { withoutRead } from "./candidates.ts";
import { pickCommits } from "./commits.ts";
import { holdsDocuments, pickDocuments } from "./documents.ts";
import { type ImportPlan, type ImportReport, planImport, runImport } from "./written.ts";

type Flags = { git?: boolean; all?: boolean; since?: number; dryRun?: boolean; again?: boolean };

export function run(call: Call<Flags>): Promise<Result> {
  const { args: files, flags } = call;
  const documents = files.filter((file) => holdsDocuments(currentProject(call), path.resolve(call.cwd, file)));
  const kinds = [flags.git, documents.length > 0, documents.length < files.length].filter(Boolean);
  if (kinds.length > 1) throw new UsageError("Import one kind at a time: --git, Markdown documents, or transcripts.");
  if (flags.all && !flags.git) throw new UsageError("--all goes with --git.");
  if (documents.length > 0 && (flags.again || flags.since !== undefined)) {
    throw new UsageError("--since and --again do not apply to documents. Give the files alone.");
  }
  return flags.git || documents.length > 0 ? importWritten(call) : importSessions(call);
}

async function importSessions(call: Call<Flags>): Promise<Result> {
  const { flags } = call;
  const paths = call.args.map((given) => path.resolve(call.cwd, given));
  const project = currentProject(call);
  const transcripts = listTranscripts(project, paths);
  if (paths.length > 0 && transcripts.length === 0)
    call.warn(`No transcript or document was found in ${call.args.join(", ")}.`);
  const sessions = transcripts.filter(({ lastAt }) => lastAt >= (flags.since ?? 0));
  const lost = flags.again ? findLostEntries(project) : [];
  const entries = count(lost.length, "entry", "entries");
  const listed = lost.map(({ id, date, title }) => `  ${id} ${date} ${title}`);
  const capture = async (dryRun: boolean): Promise<Imported> => {
    const found = await captureAll(project, sessions, { dryRun, again: flags.again }, call.progress);
    for (const file of found.unreadable) call.warn(`${file} has lines that are not JSON, which are passed over.`);
    for (const file of found.denied)
      call.warn(`${file} is not imported, as you may not read it. Check its owner and mode.`);
    for (const { file, format } of found.unknown)
      call.warn(`${file} has ${format}: an unknown format, which is not imported.`);
    return found;
  };

  if (flags.dryRun) {
    const found = await capture(true);
    const calls = found.excerpts + listQueue(project).length;
    const lines: Line[] = [
      `${count(found.sessions, "session")} to import, with ${found.chars} characters of dialogue.`,
      ...describeLeftOut(found),
      `That takes ${count(calls, "model call")}, and at most ${calls * project.config.maxFlushTurns} if replies need repair.`,
      ...(flags.again ? [`${entries} would be restored, with no model call.`, ...listed] : []),
    ];
    return { value: { ...found, calls, restored: lost.length, dryRun: true }, lines };
  }
  return whenIdle(call, project, async () => {
    restore(project, lost);
    const found = await capture(false);
    const report = await work(project, { manual: true, code: CODE_CHECKS, flushOnly: true, onProgress: call.progress });
    const shown = showWork(project, report);
    const saved = report.flushed.filter(({ outcome }) => outcome === "SAVED").length;
    const queued = listQueue(project).length;
    const lines: Line[] = [
      ...shown.lines,
      `Imported ${count(found.sessions, "new session")}, and wrote ${count(saved, "entry", "entries")}.`,
      ...describeLeftOut(found),
      ...(flags.again ? [`Restored ${entries}.`, ...listed] : []),
      ...(lost.length > 0 ? ["Each is as first written. If you had deleted one on purpose, run cwm forget <id>."] : []),
      ...(queued > 0 ? [`${count(queued, "excerpt")} still queued; cwm status says why, and cwm flush goes on.`] : []),
      ...(saved > 0 ? ["Read them in the logs, then run cwm compile."] : []),
    ];
    return {
      value: { ...found, entries: saved, restored: lost.length, queued, ...shown.value },
      lines,
      failed: shown.failed,
    };
  });
}

function describeLeftOut({ empty, private: closed }: Imported): string[] {
  return [
    ...(empty > 0 ? [`${count(empty, "session")} had no dialogue, so there was nothing to capture.`] : []),
    ...(closed > 0 ? [`${count(closed, "private session")} left out.`] : []),
  ];
}

// `cwm import --git` and `cwm import FILE.md`.

/** `value` and `lines` say what there is to import. */
type Found = { plan: ImportPlan; value: object; lines: string[] };

const MAX_SUBJECT_CHARS = 72;

async function importWritten(call: Call<Flags>): Promise<Result> {
  if (call.flags.dryRun) return showPlan(await find(call, currentProject(call)));
  const project = requireWiki(currentProject(call));
  return whenIdle(call, project, async () => {
    const found = await find(call, project);
    return showReport(project, found, await runImport(project, found.plan, call.progress));
  });
}

async function find(call: Call<Flags>, project: Project): Promise<Found> {
  const { flags } = call;
  const { picked, passedOver } = flags.git
    ? pickCommits(project, flags)
    : { picked: pickDocuments(project, call), passedOver: 0 };
  const unread = withoutRead(project, picked);
  const noun = flags.git ? "commit" : "document";
  const known = picked.length - unread.length;
  const lines = [
    picked.length === 0 && flags.git
      ? "Nothing to import: no commit here is a revert, or a fix whose message says why."
      : `${count(unread.length, `new ${noun}`)} to read${known > 0 ? `; ${known} read before` : ""}.`,
    ...(passedOver > 0 ? [`${count(passedOver, "less likely commit")} left out; --all takes those too.`] : []),
  ];
  const value = { [`${noun}s`]: unread.map(({ name }) => name), known, passedOver };
  return { plan: await planImport(project, unread), value, lines };
}

function showPlan({ plan: { reads, chars, maxCalls }, ...found }: Found): Result {
  const most = reads.length > 0 ? maxCalls : 0;
  const listed = reads
    .flat()
    .map(({ name, messages }) => `  ${name} ${clip(messages[0]?.text.split("\n")[0] ?? "", MAX_SUBJECT_CHARS)}`);
  const cost = `Reading ${chars} characters takes ${count(reads.length, "model call")}; with repairs and compile, at most ${most}.`;
  const lines: Line[] = [...listed, ...found.lines, most > 0 ? cost : "That takes no model call."];
  return { value: { ...found.value, chars, calls: reads.length, maxCalls: most, dryRun: true }, lines };
}

function showReport(project: Project, found: Found, report: ImportReport): Result {
  const { entries, dropped, failure, compiled } = report;
  const shown = compiled && showCompile(project, compiled, false);
  const total = (field: "calls" | "tokens" | "costUsd"): number => report[field] + (compiled?.[field] ?? 0);
  const spent = { calls: total("calls"), tokens: total("tokens"), costUsd: total("costUsd") };
  const unproven = dropped > 0 ? `, and dropped ${count(dropped, "note")}` : "";
  const lines: Line[] = [...found.lines];
  if (report.calls > 0)
    lines.push(`Wrote ${count(entries, "entry", "entries")} in ${count(report.calls, "model call")}${unproven}.`);
  if (failure) lines.push(`The import stopped: ${failure} Run it again to go on.`);
  if (shown) lines.push(...shown.lines);
  else if (entries > 0 && hasDrafts(project))
    lines.push("Earlier drafts await you. Run cwm review, then cwm compile for the drafts of these.");
  const value = {
    ...found.value,
    entries,
    dropped,
    ...spent,
    stopped: failure ?? null,
    compiled: shown?.value ?? null,
    dryRun: false,
  };
  return { value, lines, failed: Boolean(failure || shown?.failed) };
}

// The capture of past sessions.

type Imported = {
  /** Those with something new. */
  sessions: number;
  excerpts: number;
  chars: number;
  /** Sessions with no dialogue. */
  empty: number;
  /** Sessions that were found to be private. */
  private: number;
  /** Transcripts with lines that had to be passed over. */
  unreadable: string[];
  /** Transcripts that were left, in whole or in part, because no reader knows their format. */
  unknown: { file: string; format: string }[];
  /** Transcripts that the system refused to open. */
  denied: string[];
};

async function captureAll(
  project: Project,
  sessions: PastSession[],
  { dryRun, again }: { dryRun?: boolean; again?: boolean },
  onProgress: (message: string) => void,
): Promise<Imported> {
  const total: Imported = {
    sessions: 0,
    excerpts: 0,
    chars: 0,
    empty: 0,
    private: 0,
    unreadable: [],
    unknown: [],
    denied: [],
  };
  const known = loadKnown(project, dryRun);
  const options = {
    minTurns: project.config.minTurnsSessionEnd,
    ended: true,
    origin: { by: authorName(project) },
    dryRun,
  };
  const whole = again ? findReadWhole(project) : undefined;
  for (const [index, session] of sessions.entries()) {
    onProgress(`Reading session ${index + 1} of ${sessions.length}`);
    const file = session.transcript;
    if (session.denied) {
      total.denied.push(file);
      continue;
    }
    const captured = await captureSession(project, session, known, {
      ...options,
      again: whole && !whole.has(session.id),
    });
    total.sessions += Math.min(1, captured.excerpts);
    total.excerpts += captured.excerpts;
    total.chars += captured.chars;
    if (captured.unreadable > 0) total.unreadable.push(file);
    if (captured.unknownFormat) total.unknown.push({ file, format: captured.unknownFormat });
    if (captured.empty) total.empty++;
    if (captured.private) total.private++;
  }
  return total;
}

/**
 * Earlier releases took a migrated Codex message's number for its id. The first session to use `item-1` lost nothing, and
 * would be logged twice under today's ids.
 */
function findReadWhole(project: Project): Set<string | undefined> {
  const first = readEntries(project).entries.filter(({ meta }) => meta?.from === "item-1");
  return new Set(first.map(({ meta }) => meta?.session));
}
