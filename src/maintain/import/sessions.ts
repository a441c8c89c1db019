// Which of the client's past transcripts belong to a project.
import fs from "node:fs";
import path from "node:path";
import { configDir, folderId } from "../../agents/claude/folders.ts";
import { isNamedForSession, readHead } from "../../agents/claude/transcripts.ts";
import { UserError } from "../../base/errors.ts";
import { fieldsOf, stringOf } from "../../base/fields.ts";
import { isInside, listNames, realPath } from "../../base/files.ts";
import { readLines } from "../../base/json-lines.ts";
import { findCheckout } from "../../project/checkout.ts";
import { git } from "../../project/git.ts";
import type { Project } from "../../project/project.ts";
import { findLocation } from "../../project/root.ts";
import { isPrivate, type Session, safeId } from "../../project/state/sessions.ts";

/** `lastAt` is the time of its last line, in epoch milliseconds. */
export type PastSession = Session & { lastAt: number };

const TAIL_BYTES = 1_000_000;
/** Past this length the client ends a folder's id with a hash, which no subfolder's id shares. */
const ID_PREFIX_CHARS = 200;

/** Oldest first, so that a conversation is imported before its forks. With no `paths`, the project's own. */
export function findPastSessions(project: Project, paths: string[]): PastSession[] {
  const files = paths.length > 0 ? paths.flatMap((given) => expand(path.resolve(given))) : ownTranscripts(project);
  return [...new Set(files)]
    .map((transcript) => {
      const name = path.basename(transcript, ".jsonl");
      const id = safeId(isNamedForSession(transcript) ? name : (readHead(transcript).session ?? name));
      return { id, transcript, root: project.root, lastAt: lastActivity(transcript) };
    })
    .filter(({ id }) => !isPrivate(project, id))
    .sort((a, b) => a.lastAt - b.lastAt);
}

function transcriptsIn(dir: string): string[] {
  // A subagent's transcript holds none of the human's words.
  return listNames(dir).flatMap((name) =>
    name.endsWith(".jsonl") && !name.startsWith("agent-") ? path.join(dir, name) : [],
  );
}

function expand(given: string): string[] {
  if (!fs.existsSync(given))
    throw new UserError(`${given} does not exist. Give a transcript (.jsonl), or a folder of them.`);
  if (!fs.statSync(given).isDirectory()) return [given];
  const folders = listNames(given)
    .map((name) => path.join(given, name))
    .filter((dir) => fs.lstatSync(dir).isDirectory());
  return [...transcriptsIn(given), ...folders.flatMap(expand)];
}

function ownTranscripts(project: Project): string[] {
  const below = path.relative(findCheckout(project.root)?.top ?? project.root, project.root);
  const listed = git(project, ["worktree", "list", "--porcelain"])?.match(/(?<=^worktree ).*/gm) ?? [];
  const roots = [project.root, ...listed.map((top) => realPath(path.join(top, below)))];
  const projects = path.join(configDir(project.env), "projects");
  const named = project.env.CLAUDE_CODE_PROJECT_DIR_NAME;
  return listNames(projects)
    .filter((name) => name === named || roots.some((root) => name.startsWith(folderId(root).slice(0, ID_PREFIX_CHARS))))
    .flatMap((name) => transcriptsIn(path.join(projects, name)))
    .filter((file) => {
      // Different folders can share an id, so the launch folder that the transcript itself gives decides.
      const { cwd } = readHead(file);
      const dir = cwd && realPath(cwd);
      if (!dir || !roots.some((root) => isInside(root.normalize("NFC"), dir.normalize("NFC")))) return false;
      if (!fs.existsSync(dir)) return true;
      const { root, mainRoot } = findLocation(dir, { ...project.env, CWM_PROJECT_ROOT: undefined });
      const unclaimed = root === dir && !fs.existsSync(path.join(dir, "knowledge"));
      return (
        mainRoot === project.mainRoot ||
        (unclaimed && findCheckout(dir)?.mainTop === findCheckout(project.root)?.mainTop)
      );
    });
}

function lastActivity(file: string): number {
  const { size, mtimeMs } = fs.statSync(file);
  let last = 0;
  for (const { value } of readLines(file, Math.max(0, size - TAIL_BYTES))) {
    last = Math.max(last, Date.parse(stringOf(fieldsOf(value).timestamp)) || 0);
  }
  return last || mtimeMs;
}
