// The capture of past sessions.
import { authorName } from "../../git/settings.ts";
import { captureSession } from "../../learn/capture/capture.ts";
import type { PastSession } from "../../learn/capture/past-sessions.ts";
import { loadKnown } from "../../learn/capture/seen-messages.ts";
import { readEntries } from "../../project/logs.ts";
import type { Project } from "../../project/project.ts";

export type Imported = {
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

export async function captureAll(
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
