// Past sessions go the same way as live ones: into the queue, then through flush. So it can stop anywhere and resume.
import path from "node:path";
import { captureSession } from "../../learn/capture/capture.ts";
import { loadKnown } from "../../learn/capture/known.ts";
import { addEntry } from "../../learn/flush/entry.ts";
import { authorName, git } from "../../project/git.ts";
import { readEntries } from "../../project/logs.ts";
import type { Project } from "../../project/project.ts";
import { listCopies } from "../../project/state/entry-copies.ts";
import { transact } from "../../project/state/journal.ts";
import { retractedHere } from "../../project/state/verdicts.ts";
import type { NewEntry } from "../../wiki/log-edit.ts";
import type { PastSession } from "./sessions.ts";

export type Imported = {
  /** Those with something new. */
  sessions: number;
  excerpts: number;
  chars: number;
  /** Sessions with no dialogue. */
  empty: number;
  /** Transcripts with lines that had to be passed over. */
  unreadable: string[];
  /** Transcripts that were left, in whole or in part, because no reader knows their format. */
  unknown: { file: string; format: string }[];
};

export async function captureAll(
  project: Project,
  sessions: PastSession[],
  dryRun: boolean,
  onProgress: (message: string) => void,
): Promise<Imported> {
  const total: Imported = { sessions: 0, excerpts: 0, chars: 0, empty: 0, unreadable: [], unknown: [] };
  const known = loadKnown(project, dryRun);
  const options = {
    minTurns: project.config.minTurnsSessionEnd,
    ended: true,
    origin: { by: authorName(project) },
    dryRun,
  };
  for (const [index, session] of sessions.entries()) {
    onProgress(`Reading session ${index + 1} of ${sessions.length}`);
    const { excerpts, chars, empty, unreadable, unknownFormat } = await captureSession(
      project,
      session,
      known,
      options,
    );
    total.sessions += Math.min(1, excerpts);
    total.excerpts += excerpts;
    total.chars += chars;
    if (unreadable > 0) total.unreadable.push(session.transcript);
    if (unknownFormat) total.unknown.push({ file: session.transcript, format: unknownFormat });
    if (empty) total.empty++;
  }
  return total;
}

/** Entries written on this machine that are now neither in the logs nor on another branch, and were not retracted. */
export function findLost(project: Project): NewEntry[] {
  const tips =
    git(project, ["for-each-ref", "--format=%(objectname)", "refs/heads"])?.split("\n").filter(Boolean) ?? [];
  const dir = path.relative(project.root, project.dailyDir);
  const committed =
    (tips.length > 0 && git(project, ["grep", "-ho", "cwm:end [0-9a-f]*", ...new Set(tips), "--", dir])) || "";
  const present = new Set([
    ...readEntries(project).entries.map(({ id }) => id),
    ...retractedHere(project),
    ...(committed.match(/[0-9a-f]{8}/g) ?? []),
  ]);
  return listCopies(project)
    .filter(({ id }) => !present.has(id))
    .sort((a, b) => `${a.date} ${a.time}`.localeCompare(`${b.date} ${b.time}`));
}

/** From the state's own copies, so it costs no model call. */
export function restore(project: Project, entries: NewEntry[]): void {
  for (const entry of entries) transact(project, () => addEntry(project, entry));
}
