// Which state is a project's. Its path cannot say: folders are renamed, and containers mount many projects at one path.
// Three things are tried in turn:
// 1. the id of its folder, which follows a rename;
// 2. the note in its git folder, which follows it to another disk or mount;
// 3. its path, after which a new state is named, as all those of version 0.1.0 were.
// A copy has the note too, so a state is never taken from an original that is still in sight.

import fs from "node:fs";
import path from "node:path";
import { listNames, readIfThere, readJsonIfSound, writeWithoutFsync } from "../base/files.ts";
import { hash } from "../base/hash.ts";
import {
  findCheckout,
  inMainWorktree,
  listNotedStates,
  noteState,
  type StateNote,
  sharesNote,
  stateNoteOf,
  worktreeName,
} from "../git/checkout.ts";

/** A root that the project has had: a main one with its `folder` id, or a linked one with git's name for its `worktree`. */
export type Place = { root: string; folder?: string; worktree?: string };
/** The project as it is now. `recordIdentity` writes it, so that the project is found again. */
export type Identity = { mainRoot: string; folder: string; places: Place[]; note?: StateNote };

const PLACES = "places.json";
/** Beside the states: a file for each known folder id, which holds its state's name. */
const FOLDERS = ".folders";

/** `unrecorded` is given where the state does not yet know the project as it is now. It only reads. */
export function findState(
  statesDir: string,
  root: string,
  checkout = findCheckout(root),
): { stateDir: string; unrecorded?: Identity } {
  const mainRoot = inMainWorktree(root, checkout);
  const folder = folderId(mainRoot);
  const linked = root === mainRoot ? [] : [{ root, worktree: worktreeName(checkout) }];
  const note = checkout && stateNoteOf(root, checkout);
  const identity = { mainRoot, folder, places: [{ root: mainRoot, folder }, ...linked], note };

  const known = byFolder(statesDir, identity);
  if (known) return isRecorded(known, identity) ? { stateDir: known } : { stateDir: known, unrecorded: identity };
  const stateDir = byNote(statesDir, identity) ?? byPath(statesDir, identity);
  const isInReach = fs.existsSync(root) && (!checkout || note !== undefined);
  return { stateDir, unrecorded: isInReach ? identity : undefined };
}

/** Every hook comes this way, so it looks for an original only at its path. */
function byFolder(statesDir: string, identity: Identity): string | undefined {
  const name = readIfThere(path.join(statesDir, FOLDERS, identity.folder));
  const places = name ? readPlaces(path.join(statesDir, name)) : [];
  const atItsPath = ({ root, folder }: Place): string | undefined => (folderId(root) === folder ? root : undefined);
  const isOwn = places.some(({ folder }) => folder === identity.folder) && !hasOriginal(places, identity, atItsPath);
  return isOwn ? path.join(statesDir, name) : undefined;
}

function byNote(statesDir: string, identity: Identity): string | undefined {
  const noted = identity.note ? listNotedStates(identity.note).map((name) => path.join(statesDir, name)) : [];
  return noted.findLast((stateDir) => {
    const places = readPlaces(stateDir);
    return places.length > 0 && !hasOriginal(places, identity, findFolder);
  });
}

/** A state of version 0.1.0 records no places, and goes to the folder at its path. */
function byPath(statesDir: string, identity: Identity): string {
  const label = path.basename(identity.mainRoot).replace(/[^\w-]/g, "_");
  const stateDir = path.join(statesDir, `${label.slice(0, 40)}-${hash(identity.mainRoot, 12)}`);
  const places = readPlaces(stateDir);
  const isFree = places.length === 0 || places.some((place) => seemsSame(place, identity));
  return isFree ? stateDir : `${stateDir}-${hash(identity.folder, 6)}`;
}

/** Some disks number their files anew at each mount, and some keep no birth times. There the path has to do. */
function seemsSame(place: Place, { mainRoot, folder, note }: Identity): boolean {
  if (place.root !== mainRoot) return false;
  if (!fs.existsSync(mainRoot)) return true;
  const born = birthTimeIn(folder);
  return born ? born === birthTimeIn(place.folder ?? "") : note === undefined;
}

/** Whether a folder that had the state before this one did still exists, as another project. */
function hasOriginal(places: Place[], identity: Identity, search: typeof findFolder): boolean {
  const ids = places.map(({ folder }) => folder);
  const earlier = ids.includes(identity.folder) ? ids.slice(0, ids.indexOf(identity.folder)) : ids;
  return places.some((place) => {
    const dir = place.folder && earlier.includes(place.folder) && search(place);
    return dir && !(identity.note && sharesNote(dir, identity.note));
  });
}

/** Where a main root is now, if it is still in sight. */
export function findFolder({ root, folder }: Place): string | undefined {
  return folder && findNearby(root, folder);
}

/** Oldest first. A record that a power cut emptied counts as none. */
export function readPlaces(stateDir: string): Place[] {
  return readJsonIfSound<Place[]>(path.join(stateDir, PLACES)) ?? [];
}

function newPlaces(recorded: Place[], { places }: Identity): Place[] {
  const isSame = (a: Place, b: Place): boolean =>
    a.root === b.root && a.folder === b.folder && a.worktree === b.worktree;
  return places.filter((place) => !recorded.some((each) => isSame(each, place)));
}

function isRecorded(stateDir: string, identity: Identity): boolean {
  const isNoted = !identity.note || listNotedStates(identity.note).includes(path.basename(stateDir));
  return isNoted && newPlaces(readPlaces(stateDir), identity).length === 0;
}

export function recordIdentity(stateDir: string, identity: Identity): void {
  const name = path.basename(stateDir);
  const recorded = readPlaces(stateDir);
  const added = newPlaces(recorded, identity);
  if (added.length > 0) writeWithoutFsync(path.join(stateDir, PLACES), JSON.stringify([...recorded, ...added]));
  const pointer = path.join(path.dirname(stateDir), FOLDERS, identity.folder);
  if (readIfThere(pointer) !== name) writeWithoutFsync(pointer, name);
  if (identity.note) noteState(identity.note, name);
}

// A folder's id is its birth time and inode. A rename keeps both. A copy, another disk or another mount does not.

const NO_BIRTH_TIME = "0";

/** `<birth time>-<inode>`. An inode alone is soon given to another folder, so with no birth time the path joins it. */
function folderId(dir: string): string {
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
function birthTimeIn(id: string): string | undefined {
  const [born] = id.split("-");
  return born === NO_BIRTH_TIME ? undefined : born;
}

/** Where the folder with this id is now: at `dir`, or where it or a folder above it was renamed in place. */
function findNearby(dir: string, id: string): string | undefined {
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
