// Which of the agents' past transcripts belong to a project.

import fs from "node:fs";
import path from "node:path";
import { type Recognised, recognise, TRANSCRIPT_READERS } from "../../agents/table.ts";
import { codeOf, UserError } from "../../base/errors.ts";
import { isFile, isInside, listNames, realPath } from "../../base/files.ts";
import { fieldsOf, readLines, stringOf } from "../../base/json.ts";
import { tally } from "../../base/lists.ts";
import { findCheckout, rootsByWorktree } from "../../git/checkout.ts";
import { formerRoots } from "../../project/places.ts";
import type { Project } from "../../project/project.ts";
import { findLocation } from "../../project/root.ts";
import { findPrivate, isPrivate } from "./privacy.ts";
import { type Session, safeId } from "./session-records.ts";

/**
 * `lastAt` is the time of its last line, in epoch milliseconds. `agent` is undefined where the format is unknown.
 * `denied` says that the system refuses to open it.
 */
export type PastSession = Session & { agent?: string; lastAt: number; denied?: boolean };
type Found = { file: string; head?: Recognised };

const TAIL_BYTES = 1_000_000;

/** Oldest first: those that can be read, and are not private. With no `paths`, the project's own. */
export function findPastSessions(project: Project, paths: string[]): PastSession[] {
  return listTranscripts(project, paths).filter(
    ({ id, transcript, agent }) => agent && !isPrivate(project, id, transcript),
  );
}

/** For import: also those that cannot be read, and those that hold the phrase but are not marked yet. */
export function listTranscripts(project: Project, paths: string[]): PastSession[] {
  const found = paths.length > 0 ? withOriginals(paths.flatMap(expand)) : ownTranscripts(project);
  // A subagent's transcript holds none of a person's words.
  const sessions = found.filter(({ head }) => !head?.subagent).map((each) => toSession(project, each));
  return sessions.filter(({ id }) => !findPrivate(project, id)).sort((a, b) => a.lastAt - b.lastAt);
}

function toSession({ root }: Project, { file, head }: Found): PastSession {
  const id = safeId(head?.session ?? path.basename(file, ".jsonl"));
  const lastAt = unlessDenied(() => lastActivity(file));
  return { id, transcript: file, root, agent: head?.reader.agent, lastAt: lastAt ?? Date.now(), denied: !lastAt };
}

/** Undefined where the system refuses to open a file. */
function unlessDenied<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === "EACCES" || codeOf(error) === "EPERM") return undefined;
    throw error;
  }
}

const open = (file: string): Found => ({ file, head: unlessDenied(() => recognise(file)) });

/** A copy leaves its first turns to the session that it copies. */
function withOriginals(files: string[]): Found[] {
  const originals = files.map((file) => open(file).head?.original?.transcript ?? "").filter(isFile);
  return [...new Set([...files, ...originals])].map(open);
}

function expand(given: string): string[] {
  if (!fs.existsSync(given))
    throw new UserError(`${given} does not exist. Give a transcript (.jsonl), a document, or a folder of either.`);
  if (!fs.statSync(given).isDirectory()) return [given];
  return listNames(given).flatMap((name) => {
    const entry = path.join(given, name);
    if (fs.lstatSync(entry).isDirectory()) return expand(entry);
    return name.endsWith(".jsonl") ? [entry] : [];
  });
}

/** One file for each session. An agent's folders do not tell projects apart, so the transcript's launch folder decides. */
function ownTranscripts(project: Project): Found[] {
  const roots = [project.root, ...rootsByWorktree(project.root).values(), ...formerRoots(project)];
  return TRANSCRIPT_READERS.flatMap((reader) => {
    const own = reader.list(roots, project.env).flatMap((file) => {
      const { head } = open(file);
      const cwd = head ? head.cwd : (reader.folderOf?.(file, roots) ?? unlessDenied(() => namedFolder(file)));
      return cwd && !head?.subagent && isOwn(project, roots, realPath(cwd)) ? [{ file, head }] : [];
    });
    const ids = tally(own.map(({ head }) => head?.session));
    return own.filter(({ file, head }) => {
      const session = head?.session;
      return !session || ids.get(session) === 1 || (reader.find(session, file, project.env) ?? file) === file;
    });
  });
}

/** In a format that no reader knows, the first folder that it calls its own. */
function namedFolder(file: string): string | undefined {
  for (const { value, end } of readLines(file, 0)) {
    const [, folder] =
      /(?:"cwd":"|<cwd>|working directory: )((?:[^"<\\]|\\\\)+)/.exec(JSON.stringify(value ?? "")) ?? [];
    if (folder || end > TAIL_BYTES) return folder?.replaceAll("\\\\", "\\");
  }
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
