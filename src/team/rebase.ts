// Commits of the wiki, made again on a newer base with no model and no work tree.

import { randomUUID } from "node:crypto";
import path from "node:path";
import { UserError } from "../base/errors.ts";
import { toLf } from "../base/text.ts";
import {
  type Commit,
  type Content,
  type Difference,
  type GitFile,
  listBlobs,
  listDifferences,
  makeCommit,
  readCached,
  readChanges,
} from "../git/commits.ts";
import { type GitPlace, gitLines } from "../git/run.ts";
import { type Destination, landedShare, replay } from "../history/replay.ts";
import { dateOfLog, isDated } from "../wiki/layout.ts";

/** `redo` are the entries that must be compiled again. `lost` are the files with another edit that no longer fits. */
export type Rebased = { tip: string; redo: string[]; lost: string[] };
/** What one commit did, or several together. */
export type Step = { from: string; to: string; author?: string; message: string };

/** How much of a step the default branch has taken, and if all, at which commit. */
export type Landing = { share: ReturnType<typeof landedShare>; at?: string };

const MAX_LOOKS = 200;
/** It names a change through every rebase. */
const TRAILER = /^Cwm-Change: (\S+)/m;

export function newMessage(subject: string): string {
  return `${subject}\n\nCwm-Change: ${randomUUID()}\n`;
}

export function isMadeByCwm({ message }: Commit): boolean {
  return TRAILER.test(message);
}

/** The same for a commit and for each rebased copy of it. */
export function changeIdOf({ message, author }: Commit): string {
  return TRAILER.exec(message)?.[1] ?? `${author} ${message}`;
}

export function stepsOf(commits: Commit[]): Step[] {
  const plain = commits.filter(({ parents }) => parents.length === 1);
  return plain.map(({ parents: [from = ""], id, author, message }) => ({ from, to: id, author, message }));
}

/** A commit as the destination of a replay. It knows the folders that hold the given files. */
function destinationAt(top: GitPlace, commit: string, files: string[]): Destination & { blobs: Map<string, GitFile> } {
  const places = files.map((file) => (isDated(path.posix.basename(file)) ? path.posix.dirname(file) : file));
  const blobs = places.length > 0 ? listBlobs(top, commit, [...new Set(places)]) : new Map<string, GitFile>();
  const logsBeside = (log: string): string[] =>
    [...blobs.keys()].filter((file) => dateOfLog(file) === dateOfLog(log) && path.dirname(file) === path.dirname(log));
  const needed = files.flatMap((file) => (isDated(path.posix.basename(file)) ? logsBeside(file) : file));
  readCached(
    top,
    needed.flatMap((file) => (/\.md$/i.test(file) && blobs.get(file)?.id) || []),
  );
  const read = (file: string): string | null => {
    const blob = blobs.get(file);
    return blob ? String(readCached(top, [blob.id])[0]) : null;
  };
  return {
    blobs,
    read,
    logsBeside: (log) => logsBeside(log).map((file) => ({ path: file, file, text: toLf(read(file) ?? "") })),
  };
}

/** The newest commits between two that touch one of the files, oldest first. */
function commitsTouching(top: GitPlace, range: string, files: string[]): string[] {
  const args = ["--literal-pathspecs", "rev-list", "--full-history", "--reverse", `-${MAX_LOOKS}`, range, "--"];
  return gitLines(top, [...args, ...files.slice(0, MAX_LOOKS)]);
}

/**
 * It is told by the entries and their marks, which every kind of merge keeps. What has landed counts even if it was
 * reverted later.
 */
export function findLanding(top: GitPlace, { from, to }: Pick<Step, "from" | "to">, base: string): Landing {
  const differences = listDifferences(top, from, to);
  const logs = readChanges(
    top,
    differences.filter(({ file }) => isDated(path.posix.basename(file))),
  );
  if (logs.length === 0) return { share: wereAllChanged(top, differences, from, base) ? "some" : "none" };
  const files = logs.map(({ file }) => file);
  const landing: Landing = { share: "none" };
  for (const at of [...commitsTouching(top, `${from}..${base}`, files), base]) {
    const share = landedShare(logs, destinationAt(top, at, files));
    if (share === "all") return { share, at };
    if (share === "some") landing.share = share;
  }
  return landing;
}

/** The only sign of a step that touches no entry, such as a move. */
function wereAllChanged(top: GitPlace, differences: Difference[], from: string, base: string): boolean {
  const changed = new Set(listDifferences(top, from, base).map(({ file }) => file));
  return differences.length > 0 && differences.every(({ file }) => changed.has(file));
}

/** Whether a step has had nothing left to do at some point from the commit `since` to `base`. */
export function wasOnceDone(top: GitPlace, step: Step, since: string, base: string): boolean {
  const files = listDifferences(top, step.from, step.to).map(({ file }) => file);
  return [since, ...commitsTouching(top, `${since}..${base}`, files)].some((commit) => {
    const { files: left, lost } = replayStep(top, step, commit);
    return left.size + lost.length === 0;
  });
}

/** A step that leaves nothing to do gives no commit. */
export function rebaseSteps(top: GitPlace, steps: Step[], base: string): Rebased {
  const rebased: Rebased = { tip: base, redo: [], lost: [] };
  for (const step of steps) {
    if (step.from === rebased.tip && step.author) {
      rebased.tip = step.to;
      continue;
    }
    const { files, redo, lost } = replayStep(top, step, rebased.tip);
    rebased.redo.push(...redo);
    rebased.lost.push(...lost);
    if (files.size > 0) rebased.tip = makeCommit(top, { ...step, parent: rebased.tip, files });
  }
  return rebased;
}

function replayStep(
  top: GitPlace,
  { from, to }: Step,
  onto: string,
): Omit<Rebased, "tip"> & { files: Map<string, Content> } {
  const differences = listDifferences(top, from, to);
  const destination = destinationAt(
    top,
    onto,
    differences.map(({ file }) => file),
  );
  const pages = readChanges(top, differences);
  const { changes, redo, lost } = replay(pages, destination);
  const files = new Map<string, Content>(changes.map(({ file, after }) => [file, after]));
  // Only a person's commit holds other files. They are taken whole or not at all.
  for (const { file, before, after } of differences.filter((each) => !pages.some((page) => page.file === each.file))) {
    const current = destination.blobs.get(file)?.id;
    if (current === after?.id) continue;
    if (current !== before?.id) {
      throw new UserError(
        `${file} was changed both on cwm's branch and on the default branch. Merge the two with git.`,
      );
    }
    files.set(file, after ?? null);
  }
  return { files, redo, lost };
}
