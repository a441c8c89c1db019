import { authorName } from "../../git/settings.ts";
import { captureSession } from "../../learn/capture/capture.ts";
import { loadKnown } from "../../learn/capture/seen-messages.ts";
import type { Project } from "../../project/project.ts";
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
