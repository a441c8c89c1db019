// A folder's id is its birth time and inode. A rename keeps both. A copy, another disk or another mount does not.

import fs from "node:fs";
import path from "node:path";
import { listNames } from "./files.ts";
import { hash } from "./hash.ts";

const NO_BIRTH_TIME = "0";

/** `<birth time>-<inode>`. An inode alone is soon given to another folder, so with no birth time the path joins it. */
export function folderId(dir: string): string {
  const parent = path.dirname(dir);
  // A package of a bare repository has no folder in a main worktree.
  if (!fs.existsSync(dir)) return parent === dir ? NO_BIRTH_TIME : `${folderId(parent)}-${hash(path.basename(dir), 6)}`;
  const { ino, birthtimeMs, ctimeMs } = fs.statSync(dir);
  // Where the system gives no birth times, Node gives the time of the last change in their place.
  const above = birthtimeMs === ctimeMs ? fs.statSync(path.parse(dir).root) : undefined;
  const hasBirthTime = birthtimeMs > 0 && !(above && above.birthtimeMs === above.ctimeMs);
  return hasBirthTime ? `${Math.floor(birthtimeMs)}-${ino}` : `${NO_BIRTH_TIME}-${ino}-${hash(dir, 12)}`;
}

/** Undefined where the disk keeps none. */
export function birthTimeIn(id: string): string | undefined {
  const [born] = id.split("-");
  return born === NO_BIRTH_TIME ? undefined : born;
}

/** Where the folder with this id is now: at `dir`, or where it or a folder above it was renamed in place. */
export function findNearby(dir: string, id: string): string | undefined {
  if (folderId(dir) === id) return dir;
  let renamed = dir;
  while (!fs.existsSync(path.dirname(renamed)) && path.dirname(renamed) !== renamed) renamed = path.dirname(renamed);
  const parent = path.dirname(renamed);
  try {
    return listNames(parent)
      .map((name) => path.join(parent, name, path.relative(renamed, dir)))
      .find((each) => fs.existsSync(each) && folderId(each) === id && fs.realpathSync.native(each) === each);
  } catch {
    // A path that a container recorded may lead anywhere on the host, such as into another user's home.
    return undefined;
  }
}
