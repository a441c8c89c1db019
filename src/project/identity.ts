// Which state is a project's. Its path cannot say: folders are renamed, and containers mount many projects at one path.
// A folder is known by its inode and birth time, which a rename keeps and a copy does not. Across disks and mounts,
// which change both, a repository is known by a note in its git folder. A copy has that note too, so the note counts
// only where the original is out of sight.
import fs from "node:fs";
import path from "node:path";
import { isInside, listNames, readIfThere, writeWithoutFsync } from "../base/files.ts";
import { hash } from "../base/hash.ts";
import { type Checkout, findCheckout, inMainWorktree } from "../git/checkout.ts";

/** A root that the project has had. `folder` identifies the main root; `worktree` is git's name for a linked one. */
export type Place = { root: string; folder?: string; worktree?: string };
/** A repository's file of lines, each a state's name and then `below`: the project's path from the top. */
type Note = { file: string; below: string };
/** What `recordIdentity` must write, so that the project is found again. */
export type Identity = { places: Place[]; folder: string; note?: Note };

const PLACES = "places.json";
/** Beside the states: a file for each known folder, which holds its state's name. */
const FOLDERS = ".folders";
const NO_BIRTH_TIME = "0";

/** `unrecorded` is given where the state does not yet know the project as it is now. It only reads. */
export function findState(
  statesDir: string,
  root: string,
  checkout = findCheckout(root),
): { stateDir: string; unrecorded?: Identity } {
  const mainRoot = inMainWorktree(root, checkout);
  const folder = folderId(mainRoot);
  const main = { root: mainRoot, folder };
  const places = checkout && root !== mainRoot ? [main, { root, worktree: path.basename(checkout.gitDir) }] : [main];
  const identity = { places, folder, note: noteOf(root, checkout) };
  const name = readIfThere(path.join(statesDir, FOLDERS, folder));
  const recorded = name ? readPlaces(path.join(statesDir, name)) : [];
  const stateDir = path.join(statesDir, name);
  if (!recorded.some((place) => place.folder === folder) || hasOriginal(recorded, identity, atItsPath)) {
    const isThere = fs.existsSync(root) && (!checkout || identity.note !== undefined);
    return { stateDir: searchState(statesDir, mainRoot, identity), unrecorded: isThere ? identity : undefined };
  }
  const isKnown = places.every((place) => includesPlace(recorded, place)) && isNoted(name, identity.note);
  return isKnown ? { stateDir } : { stateDir, unrecorded: identity };
}

function searchState(statesDir: string, mainRoot: string, identity: Identity): string {
  const placesOf = (name: string): Place[] => readPlaces(path.join(statesDir, name));
  const noted = notedNames(identity.note).findLast((name) => {
    const places = placesOf(name);
    return places.length > 0 && !hasOriginal(places, identity, findFolder);
  });
  // The first release named a state after the path and recorded no places, so such a state is taken over.
  const label = path.basename(mainRoot).replace(/[^\w-]/g, "_");
  const byPath = `${label.slice(0, 40)}-${hash(mainRoot, 12)}`;
  const places = placesOf(byPath);
  const isFree = places.length === 0 || places.some((place) => seemsSame(place, mainRoot, identity));
  return path.join(statesDir, noted ?? (isFree ? byPath : `${byPath}-${hash(identity.folder, 6)}`));
}

/** Some disks number their files anew at each mount, and some keep no birth times. There the path has to do. */
function seemsSame(place: Place, mainRoot: string, { folder, note }: Identity): boolean {
  if (place.root !== mainRoot) return false;
  if (!fs.existsSync(mainRoot)) return true;
  const [born] = folder.split("-");
  return born === NO_BIRTH_TIME ? note === undefined : place.folder?.startsWith(`${born}-`) === true;
}

/** Whether a folder that had the state before this one still exists, in another repository or part of it. */
function hasOriginal(places: Place[], { folder, note }: Identity, find: typeof findFolder): boolean {
  const first = places.findIndex((place) => place.folder === folder);
  if (first === 0) return false;
  const earlier = new Set(places.slice(0, first < 0 ? undefined : first).map((place) => place.folder));
  return places.some((place) => {
    const dir = earlier.has(place.folder) && find(place);
    return dir && !(note && hasNote(dir, note));
  });
}

function hasNote(dir: string, { file, below }: Note): boolean {
  const repository = path.dirname(file);
  if (isInside(repository, dir)) return below === spell(path.relative(repository, dir));
  const own = noteOf(dir, findCheckout(dir));
  return own?.file === file && own.below === below;
}

function atItsPath({ root, folder }: Place): string | undefined {
  return folder && folderId(root) === folder ? root : undefined;
}

/** Where a main root is now: at its path, or where it or a folder above it was renamed in place. */
export function findFolder({ root, folder }: Place): string | undefined {
  if (!folder || folderId(root) === folder) return atItsPath({ root, folder });
  let renamed = root;
  while (!fs.existsSync(path.dirname(renamed)) && path.dirname(renamed) !== renamed) renamed = path.dirname(renamed);
  const parent = path.dirname(renamed);
  if (!isListable(parent)) return undefined;
  return listNames(parent)
    .map((name) => path.join(parent, name, path.relative(renamed, root)))
    .find((dir) => fs.existsSync(dir) && folderId(dir) === folder && fs.realpathSync.native(dir) === dir);
}

/** A path that a container recorded may lead anywhere on the host, such as into another user's home. */
function isListable(dir: string): boolean {
  try {
    fs.opendirSync(dir).closeSync();
    return true;
  } catch {
    return false;
  }
}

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

const spell = (relative: string): string => encodeURI(relative.replaceAll(path.sep, "/") || ".");

function noteOf(root: string, checkout: Checkout | undefined): Note | undefined {
  if (!checkout || !fs.existsSync(checkout.commonDir)) return undefined;
  return { file: path.join(checkout.commonDir, "cwm-state"), below: spell(path.relative(checkout.top, root)) };
}

/** Oldest first. */
function notedNames(note: Note | undefined): string[] {
  const lines = note ? [...readIfThere(note.file).matchAll(/^([\w-]+) (\S+)$/gm)] : [];
  return lines.flatMap(([, name = "", below]) => (below === note?.below ? name : []));
}

const lineFor = (name: string, { below }: Note): string => `${name} ${below}\n`;
const isNoted = (name: string, note?: Note): boolean => !note || readIfThere(note.file).includes(lineFor(name, note));

function includesPlace(places: Place[], { root, folder, worktree }: Place): boolean {
  return places.some((place) => place.root === root && place.folder === folder && place.worktree === worktree);
}

/** Oldest first. A record that a power cut emptied counts as none. */
export function readPlaces(stateDir: string): Place[] {
  try {
    return JSON.parse(readIfThere(path.join(stateDir, PLACES)) || "[]") as Place[];
  } catch {
    return [];
  }
}

export function recordIdentity(stateDir: string, { places, folder, note }: Identity): void {
  const name = path.basename(stateDir);
  const recorded = readPlaces(stateDir);
  const added = places.filter((place) => !includesPlace(recorded, place));
  if (added.length > 0) writeWithoutFsync(path.join(stateDir, PLACES), JSON.stringify([...recorded, ...added]));
  const pointer = path.join(path.dirname(stateDir), FOLDERS, folder);
  if (readIfThere(pointer) !== name) writeWithoutFsync(pointer, name);
  try {
    if (note && !isNoted(name, note)) fs.appendFileSync(note.file, lineFor(name, note));
  } catch {
    // The git folder is read-only. The folder's own identity still serves.
  }
}
