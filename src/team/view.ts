// The wiki of team mode: the checkout's, what the default branch has gained since, and the live operations on top.
// It is saved as texts that lie over the disk, so that a hook need not work it out, nor start git.

import fs from "node:fs";
import path from "node:path";
import { type Change, isRealChange } from "../base/changes.ts";
import { codeOf } from "../base/errors.ts";
import { diskTree } from "../base/file-tree.ts";
import { readIfThere, readJsonIfSound, removeFile, renameFile, writeWithoutFsync } from "../base/files.ts";
import { hash } from "../base/hash.ts";
import { findCheckout, pathInGitFolder } from "../git/checkout.ts";
import type { Project, Site } from "../project/project.ts";
import { statePath } from "../project/state.ts";
import { buildView, type Newer, type Texts, type View } from "./build-view.ts";
import { OLD_CHANGES, readTeamRecord, stampOf } from "./record.ts";

type SavedView = View & { stamp: string };

/** Each copy that cwm writes has this time. One with another has been edited. */
const UNEDITED = new Date("2000-01-01T00:00:00Z");

/** In git's own folder: no part of the work tree, and yet where an agent may read. All of it can be made again. */
function inGitFolder(root: string, name: `cwm-${string}`): string {
  const checkout = findCheckout(root);
  return checkout ? pathInGitFolder(checkout, name) : path.join(root, ".git", name);
}

/** It holds a copy of each page whose text is not the one on disk. */
export const copiesFolder = (root: string): string => path.join(inGitFolder(root, "cwm-unmerged"), hash(root, 6));
export const removeCopies = (root: string): void =>
  fs.rmSync(inGitFolder(root, "cwm-unmerged"), { recursive: true, force: true });

/** All worktrees share it, so that what one has seen land never vanishes from another. */
const newerPath = ({ root, mainRoot }: Site): string =>
  path.join(inGitFolder(root, "cwm-newer"), `${hash(mainRoot, 8)}.json`);

const viewPath = (root: string): string => `${copiesFolder(root)}.json`;

export const readNewer = (site: Site): Newer | undefined => readJsonIfSound<Newer>(newerPath(site));
export const saveNewer = (site: Site, newer: Newer): void => writeWithoutFsync(newerPath(site), JSON.stringify(newer));

/** The next reader makes it again. */
export function removeView(root: string): void {
  fs.rmSync(copiesFolder(root), { recursive: true, force: true });
  removeFile(viewPath(root));
}

/** What someone has done to the copies since they were written, as changes to the pages. */
export function findEditedCopies(root: string, saved = readJsonIfSound<SavedView>(viewPath(root))): Change[] {
  const folder = copiesFolder(root);
  return (saved?.watched ? saved.texts : []).flatMap(([name, before]) => {
    const stats = before === null ? undefined : fs.statSync(path.join(folder, name), { throwIfNoEntry: false });
    if (!stats || stats.mtimeMs === UNEDITED.getTime()) return [];
    return [{ file: path.join(root, name), before, after: readIfThere(path.join(folder, name)) }].filter(isRealChange);
  });
}

/** `checkout` is the project as the disk has it. */
export function readView(checkout: Project): Texts {
  const disk = diskTree(checkout.root);
  const versionOf = (file: string): string =>
    disk.info(file)?.kind === "file" ? (disk.info(file)?.version ?? hash(String(disk.read(file)))) : "";
  const changedAt = (file: string): number | undefined => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs;
  const saved = [newerPath(checkout), statePath(checkout, OLD_CHANGES)].map(changedAt);
  const record = readTeamRecord(checkout);
  const sources = [stampOf(checkout, record), record.remote, record.lookedAt, ...saved];
  const stampFor = (watched: string[]): string => hash([...sources, ...watched.map(versionOf)].join());

  const folder = copiesFolder(checkout.root);
  const known = readJsonIfSound<SavedView>(viewPath(checkout.root));
  const edits = findEditedCopies(checkout.root, known);
  // The copies stay as they are until the store has caught up, which makes an operation of the edits.
  if (edits.length > 0) return buildView(checkout, readNewer(checkout), edits).texts;
  const hasCopies = known?.texts?.length === 0 || fs.existsSync(folder);
  if (known?.watched && known.stamp === stampFor(known.watched) && hasCopies) return known.texts;
  const view = buildView(checkout, readNewer(checkout), []);
  if (findCheckout(checkout.root)) saveView(folder, { ...view, stamp: stampFor(view.watched) }, known?.texts ?? []);
  return view.texts;
}

/** Several hooks may do this at once. In a sandbox it fails, and the texts are worked out again next time. */
function saveView(folder: string, view: SavedView, earlier: Texts): void {
  const texts = new Map([...earlier.map(([file]) => [file, null] as const), ...view.texts]);
  try {
    for (const [name, text] of texts) {
      const file = path.join(folder, name);
      if (text === null) removeFile(file);
      else if (readIfThere(file) !== text) writeCopy(file, text);
    }
    writeWithoutFsync(`${folder}.json`, JSON.stringify(view));
  } catch (error) {
    if (!codeOf(error)) throw error;
  }
}

/** It gets its time before its name, so that no other hook takes it for an edit. */
function writeCopy(file: string, text: string): void {
  const unnamed = `${file}.${process.pid}`;
  writeWithoutFsync(unnamed, text);
  fs.utimesSync(unnamed, UNEDITED, UNEDITED);
  renameFile(unnamed, file);
}
