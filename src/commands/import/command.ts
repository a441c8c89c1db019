// `cwm import`, and its work for past sessions.

import path from "node:path";
import { count } from "../../base/text.ts";
import { CODE_CHECKS } from "../../code/checks.ts";
import { authorName } from "../../git/revisions.ts";
import { findLostEntries } from "../../history/lost.ts";
import { type Captured, captureSession } from "../../learn/capture/capture.ts";
import { listTranscripts, type PastSession } from "../../learn/capture/past-sessions.ts";
import { listQueue } from "../../learn/capture/queue.ts";
import { loadKnown } from "../../learn/capture/seen-messages.ts";
import { restore } from "../../learn/flush/entry.ts";
import { work } from "../../learn/worker.ts";
import { readEntries } from "../../project/logs.ts";
import type { Project } from "../../project/project.ts";
import { type Call, currentProject, type Result, UsageError, whenIdle } from "../command.ts";
import { showWork } from "../reports.ts";
import { holdsDocuments } from "./documents.ts";
import { importWritten } from "./written.ts";

type Flags = { git?: boolean; all?: boolean; since?: number; dryRun?: boolean; again?: boolean };

export function run(call: Call<Flags>): Promise<Result> {
  const { flags } = call;
  const project = currentProject(call);
  const files = call.args.map((given) => path.resolve(call.cwd, given));
  const documents = files.filter((file) => holdsDocuments(project, file));
  const kinds = [flags.git, documents.length > 0, documents.length < files.length].filter(Boolean);
  if (kinds.length > 1) throw new UsageError("Import one kind at a time: --git, Markdown documents, or transcripts.");
  if (flags.all && !flags.git) throw new UsageError("--all goes with --git.");
  if (documents.length > 0 && (flags.again || flags.since !== undefined)) {
    throw new UsageError("--since and --again do not apply to documents. Give the files alone.");
  }
  return flags.git || documents.length > 0 ? importWritten(call, project) : importSessions(call, project, files);
}

async function importSessions(call: Call<Flags>, project: Project, files: string[]): Promise<Result> {
  const { since = 0, again, dryRun } = call.flags;
  const transcripts = listTranscripts(project, files);
  if (files.length > 0 && transcripts.length === 0) {
    call.warn(`No transcript or document was found in ${call.args.join(", ")}.`);
  }
  const sessions = transcripts.filter(({ lastAt }) => lastAt >= since);
  const lost = again ? findLostEntries(project) : [];
  const entries = count(lost.length, "entry", "entries");
  const listed = lost.map(({ id, date, title }) => `  ${id} ${date} ${title}`);

  if (dryRun) {
    const { found, leftOut } = await captureAll(call, project, sessions);
    const calls = found.excerpts + listQueue(project).length;
    const lines = [
      `${count(found.sessions, "session")} to import, with ${found.chars} characters of dialogue.`,
      ...leftOut,
      `That takes ${count(calls, "model call")}, and at most ${calls * project.config.maxFlushTurns} if replies need repair.`,
      again && `${entries} would be restored, with no model call.`,
      ...listed,
    ];
    return { value: { ...found, calls, restored: lost.length, dryRun }, lines };
  }
  return whenIdle(call, project, async () => {
    restore(project, lost);
    const { found, leftOut } = await captureAll(call, project, sessions);
    const report = await work(project, { manual: true, code: CODE_CHECKS, flushOnly: true, onProgress: call.progress });
    const shown = showWork(project, report);
    const saved = report.flushed.filter(({ outcome }) => outcome === "SAVED").length;
    const queued = listQueue(project).length;
    const lines = [
      ...shown.lines,
      `Imported ${count(found.sessions, "new session")}, and wrote ${count(saved, "entry", "entries")}.`,
      ...leftOut,
      again && `Restored ${entries}.`,
      ...listed,
      lost.length > 0 && "Each is as first written. If you had deleted one on purpose, run cwm forget <id>.",
      queued > 0 && `${count(queued, "excerpt")} still queued; cwm status says why, and cwm flush goes on.`,
      saved > 0 && "Read them in the logs, then run cwm compile.",
    ];
    const value = { ...found, entries: saved, restored: lost.length, queued, ...shown.value };
    return { value, lines, failed: shown.failed };
  });
}

/** It warns of each transcript that could not be read whole. `found.sessions` counts those with something new. */
async function captureAll({ flags, warn, progress }: Call<Flags>, project: Project, sessions: PastSession[]) {
  const { dryRun } = flags;
  const known = loadKnown(project, dryRun);
  const options = {
    minTurns: project.config.minTurnsSessionEnd,
    ended: true,
    origin: { by: authorName(project) },
    dryRun,
  };
  const whole = flags.again ? findReadWhole(project) : undefined;
  const all: (Captured & { file: string })[] = [];
  for (const [index, session] of sessions.entries()) {
    progress(`Reading session ${index + 1} of ${sessions.length}`);
    if (session.denied) continue;
    const again = whole && !whole.has(session.id);
    all.push({ ...(await captureSession(project, session, known, { ...options, again })), file: session.transcript });
  }
  const found = {
    sessions: all.filter(({ excerpts }) => excerpts > 0).length,
    excerpts: all.reduce((sum, { excerpts }) => sum + excerpts, 0),
    chars: all.reduce((sum, { chars }) => sum + chars, 0),
    empty: all.filter((each) => each.empty).length,
    private: all.filter((each) => each.private).length,
    unreadable: all.filter(({ unreadable }) => unreadable > 0).map(({ file }) => file),
    unknown: all.flatMap(({ file, unknownFormat: format }) => (format ? { file, format } : [])),
    denied: sessions.filter(({ denied }) => denied).map(({ transcript }) => transcript),
  };
  for (const file of found.unreadable) warn(`${file} has lines that are not JSON, which are passed over.`);
  for (const file of found.denied) warn(`${file} is not imported, as you may not read it. Check its owner and mode.`);
  for (const { file, format } of found.unknown)
    warn(`${file} has ${format}: an unknown format, which is not imported.`);
  const leftOut = [
    found.empty > 0 && `${count(found.empty, "session")} had no dialogue, so there was nothing to capture.`,
    found.private > 0 && `${count(found.private, "private session")} left out.`,
  ];
  return { found, leftOut };
}

/**
 * Earlier releases took a migrated Codex message's number for its id. The first session to use `item-1` lost nothing, and
 * would be logged twice under today's ids.
 */
function findReadWhole(project: Project): Set<string | undefined> {
  const first = readEntries(project).entries.filter(({ meta }) => meta?.from === "item-1");
  return new Set(first.map(({ meta }) => meta?.session));
}
