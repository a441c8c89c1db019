// What a session reads in team mode: the checkout's wiki, with the user's unmerged changes replayed on it.

import fs from "node:fs";
import path from "node:path";
import type { Change } from "../base/changes.ts";
import { codeOf } from "../base/errors.ts";
import { diskTree, type FileTree, lazyTree, overlay } from "../base/file-tree.ts";
import { readIfThere, readJson, relativePath, writeWithoutFsync } from "../base/files.ts";
import { hash } from "../base/hash.ts";
import { toLf } from "../base/text.ts";
import { findCheckout } from "../git/checkout.ts";
import type { WikiFiles } from "../project/pages.ts";
import { type Store, statePath } from "../project/state.ts";
import { dateOfLog, type Page } from "../wiki/layout.ts";
import { readTeamRecord, UNMERGED_CHANGES } from "./record.ts";

/** By path from the root. `of` names all that the texts were made from. */
type Overlay = { of: string; texts: [string, string | null][] };
type Checkout = Store & { root: string };

const FOLDER = "cwm-unmerged";

/** In git's own folder: no part of the work tree, and yet where an agent may read. It can be made again. */
export function overlayFolder(root: string): string {
  return path.join(findCheckout(root)?.commonDir ?? root, FOLDER);
}

/** It is worked out at the first read. `standIn` gives the file that holds a page's text, where the disk has another. */
export function withUnmerged(checkout: Checkout): Pick<WikiFiles, "files" | "standIn"> {
  const disk = diskTree(checkout.root);
  const dir = path.join(overlayFolder(checkout.root), hash(checkout.root, 6));
  let texts: Map<string, string | null> | undefined;
  const readTexts = (): Map<string, string | null> => {
    texts ??= new Map(readOverlay(checkout, disk, dir));
    return texts;
  };
  return {
    files: lazyTree(() => overlay(disk, readTexts())),
    standIn(file) {
      const name = relativePath(checkout.root, file);
      return readTexts().get(name) ? path.join(dir, name) : undefined;
    },
  };
}

function readOverlay(checkout: Checkout, disk: FileTree, dir: string): Overlay["texts"] {
  const record = readTeamRecord(checkout);
  if (!record?.unmerged) return [];
  const changes = readJson<Change[]>(statePath(checkout, UNMERGED_CHANGES)) ?? [];
  const onDisk = (file: string): string | null => disk.read(file)?.toString() ?? null;
  const of = hash([record.of, ...changes.map(({ file }) => onDisk(file))].join("\0"));
  const known = JSON.parse(readIfThere(`${dir}.json`) || "{}") as Partial<Overlay>;
  if (known.of === of && known.texts && fs.existsSync(dir)) return known.texts;

  // A checkout that is older than a file is shown the branch's version of it.
  const read = (file: string): string | null =>
    onDisk(file) ?? changes.find((each) => each.file === file)?.before ?? null;
  const logsBeside = (log: string): Page[] => {
    const folder = path.posix.dirname(log);
    const names = disk.list(folder).map(({ name }) => `${folder}/${name}`);
    const files = [...new Set([log, ...names])].filter((file) => dateOfLog(file) === dateOfLog(log));
    return files.map((file) => ({ path: file, file, text: toLf(read(file) ?? "") }));
  };
  // Loaded here, because most hooks find the result saved and cannot spare the milliseconds.
  const { replay } = require("../history/replay.ts") as typeof import("../history/replay.ts");
  const texts = replay(changes, { read, logsBeside }).changes.map(({ file, after }): [string, string | null] => [
    file,
    after,
  ]);
  saveOverlay(dir, { of, texts });
  return texts;
}

/** Several hooks may do this at once. In a sandbox it fails, and the texts are worked out again next time. */
function saveOverlay(dir: string, made: Overlay): void {
  const wanted = new Map(made.texts.flatMap(([file, text]) => (text === null ? [] : [[path.join(dir, file), text]])));
  try {
    for (const [file, text] of wanted) writeWithoutFsync(file, text);
    writeWithoutFsync(`${dir}.json`, JSON.stringify(made));
  } catch (error) {
    if (!codeOf(error)) throw error;
  }
}
