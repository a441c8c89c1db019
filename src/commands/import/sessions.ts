// Which of the agents' past transcripts belong to a project, and their capture.
import fs from "node:fs";
import path from "node:path";
import { type Recognised, recognise, TRANSCRIPT_READERS } from "../../agents/table.ts";
import { UserError } from "../../base/errors.ts";
import { fieldsOf, stringOf } from "../../base/fields.ts";
import { isInside, listNames, realPath } from "../../base/files.ts";
import { readLines } from "../../base/json-lines.ts";
import { findCheckout, linkedWorktrees } from "../../git/checkout.ts";
import { authorName } from "../../git/settings.ts";
import { captureSession } from "../../learn/capture/capture.ts";
import { listPrivate } from "../../learn/capture/private-sessions.ts";
import { loadKnown } from "../../learn/capture/seen-messages.ts";
import { type Session, safeId } from "../../learn/capture/session-records.ts";
import { formerRoots } from "../../project/places.ts";
import type { Project } from "../../project/project.ts";
import { findLocation } from "../../project/root.ts";

/** `lastAt` is the time of its last line, in epoch milliseconds. `agent` is undefined where the format is unknown. */
export type PastSession = Session & { agent?: string; lastAt: number };
type Found = { file: string; head?: Recognised };

const TAIL_BYTES = 1_000_000;

/** Oldest first, so that a conversation is imported before its forks. With no `paths`, the project's own. */
export function findPastSessions(project: Project, paths: string[]): PastSession[] {
  const given = [...new Set(paths.flatMap(expand))];
  const found = paths.length > 0 ? given.map((file) => ({ file, head: recognise(file) })) : ownTranscripts(project);
  const hidden = new Set(listPrivate(project).map(({ id }) => id));
  return (
    found
      // A subagent's transcript holds none of a person's words.
      .filter(({ head }) => !head?.subagent)
      .map(({ file, head }) => {
        const id = safeId(head?.session ?? path.basename(file, ".jsonl"));
        return { id, transcript: file, root: project.root, agent: head?.reader.agent, lastAt: lastActivity(file) };
      })
      .filter(({ id }) => !hidden.has(id))
      .sort((a, b) => a.lastAt - b.lastAt)
  );
}

function expand(given: string): string[] {
  if (!fs.existsSync(given))
    throw new UserError(`${given} does not exist. Give a transcript (.jsonl), or a folder of them.`);
  if (!fs.statSync(given).isDirectory()) return [given];
  return listNames(given).flatMap((name) => {
    const entry = path.join(given, name);
    if (fs.lstatSync(entry).isDirectory()) return expand(entry);
    return name.endsWith(".jsonl") ? [entry] : [];
  });
}

/** One file for each session. An agent's folders do not tell projects apart, so the transcript's launch folder decides. */
function ownTranscripts(project: Project): Found[] {
  const roots = rootsOf(project);
  return TRANSCRIPT_READERS.flatMap((reader) => {
    const own = reader.list(roots, project.env).flatMap((file) => {
      const head = reader.recognise(file);
      return head?.cwd && !head.subagent && isOwn(project, roots, realPath(head.cwd))
        ? [{ file, head: { ...head, reader } }]
        : [];
    });
    const ids = own.map(({ head }) => head.session);
    const hasSeveral = (id: string): boolean => ids.indexOf(id) !== ids.lastIndexOf(id);
    return own.filter(({ file, head: { session } }) => {
      return !session || !hasSeveral(session) || (reader.find(session, file, project.env) ?? file) === file;
    });
  });
}

/** The project's root in each worktree, and where it has been before. */
function rootsOf(project: Project): string[] {
  const checkout = findCheckout(project.root);
  const below = path.relative(checkout?.top ?? project.root, project.root);
  const linked = checkout ? [...linkedWorktrees(checkout).values()].map((top) => path.join(top, below)) : [];
  return [project.root, project.mainRoot, ...linked, ...formerRoots(project)];
}

function isOwn(project: Project, roots: string[], dir: string): boolean {
  if (!roots.some((root) => isInside(root.normalize("NFC"), dir.normalize("NFC")))) return false;
  if (!fs.existsSync(dir)) return true;
  const { root, mainRoot } = findLocation(dir, { ...project.env, CWM_PROJECT_ROOT: undefined });
  if (mainRoot === project.mainRoot) return true;
  const unclaimed = root === dir && !fs.existsSync(path.join(dir, "knowledge"));
  return unclaimed && findCheckout(dir)?.mainTop === findCheckout(project.root)?.mainTop;
}

function lastActivity(file: string): number {
  const { size, mtimeMs } = fs.statSync(file);
  let last = 0;
  for (const { value } of readLines(file, Math.max(0, size - TAIL_BYTES))) {
    last = Math.max(last, Date.parse(stringOf(fieldsOf(value).timestamp)) || 0);
  }
  return last || mtimeMs;
}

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
