// Working out team mode's view. Hooks seldom need this, so it is in the bundle that they load late.

import path from "node:path";
import { type Change, foldChanges } from "../base/changes.ts";
import { readHead, readRef } from "../git/head.ts";
import { isEditable, rebaseOnto } from "../history/perform.ts";
import type { Rebased } from "../history/rebase.ts";
import { treePath, withChanges } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { isDated } from "../wiki/layout.ts";
import { applyLive, filesOf, findLanded, listLive } from "./live.ts";
import { fetchStamp, readOldChanges, readTeamRecord } from "./record.ts";

/** By path from the root. Null hides a file. */
export type Texts = [string, string | null][];
/** `watched` are the files on disk that the texts depend on. */
export type View = { texts: Texts; watched: string[] };

/** What the default branch's wiki has gained since other branches parted from it. Paths are from the root. */
export type Newer = {
  base: string;
  /** Where a branch parted, by its ref and by its commit. */
  forks: Record<string, string>;
  changes: Record<string, Change[]>;
  /** By worktree. */
  leftOut: Record<string, Texts | undefined>;
};

/** `edits` were made to the copies of its pages, and are not yet operations. */
export function buildView(checkout: Project, newer: Newer | undefined, edits: Change[]): View {
  const isPlain = ({ file }: Change): boolean =>
    !checkout.files.info(treePath(checkout, file)) || isEditable(checkout, file);
  const leftOut = newer?.leftOut[checkout.root] ?? [];
  let changes: Change[] = leftOut
    .filter(([file]) => !checkout.files.info(file))
    .map(([file, after]) => ({ file: path.join(checkout.root, file), before: null, after }));
  const add = (plan: (wiki: Project) => Rebased): void => {
    changes = foldChanges([...changes, ...plan(withChanges(checkout, changes)).changes]);
  };
  const incoming = [newer ? findIncoming(checkout, newer) : [], readOldChanges(checkout)];
  for (const each of incoming) add((wiki) => rebaseOnto(wiki, each.filter(isPlain)));
  add((wiki) => applyLive(wiki, { skipped: listInDoubt(wiki) }));
  add((wiki) => rebaseOnto(wiki, edits));
  const touched = [...incoming.flat(), ...changes].map(({ file }) => file);
  const watched = [...touched, ...listLive(checkout).flatMap((operation) => filesOf(checkout, operation))];
  return {
    texts: changes
      .filter(({ before, after }) => before !== after)
      .map(({ file, after }) => [treePath(checkout, file), after]),
    watched: [...new Set(watched.map((file) => treePath(checkout, file)))],
  };
}

/**
 * A fetch shows that a reviewer has changed the proposal, or that it is merged, and only git can tell with what. No
 * session is given the pushed operations until the worker has asked it, as a wrong line is worse than none.
 */
function listInDoubt(wiki: Project): string[] {
  const record = readTeamRecord(wiki);
  const { pushes, lookedAt, remote, remoteRef } = record;
  if (pushes.length === 0 || lookedAt === fetchStamp(wiki, record)) return [];
  const pushed = pushes.flatMap(({ operations }) => operations);
  const theirs = (remoteRef && readRef(wiki, remoteRef)) ?? remote;
  const landed = findLanded(wiki, listLive(wiki), pushes);
  return theirs !== remote || pushed.some((id) => landed.has(id)) ? pushed : [];
}

/** What the default branch has, and this checkout lacks. */
function findIncoming(checkout: Project, { forks, changes }: Newer): Change[] {
  const { commit = "", branch } = readHead(checkout) ?? {};
  const { baseRef } = readTeamRecord(checkout);
  if (baseRef && commit === readRef(checkout, baseRef)) return [];
  const saved = changes[forks[commit] ?? forks[`refs/heads/${branch}`] ?? ""] ?? [];
  const incoming = saved.map((change) => ({ ...change, file: path.join(checkout.root, change.file) }));
  if (commit in forks) return incoming;
  // The branch has moved since. If it has all the new logs, it has taken the default branch in, and may be ahead.
  const added = incoming.filter(({ file, before }) => before === null && isDated(file));
  const hasCaughtUp = added.length > 0 && added.every(({ file }) => checkout.files.info(treePath(checkout, file)));
  return hasCaughtUp ? [] : incoming;
}
