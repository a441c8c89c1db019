import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import path from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { codeOf, UserError } from "./errors.ts";
import { parseJson } from "./json.ts";
import { toLf } from "./text.ts";

/** The result of `read`, or undefined where its file or folder does not exist. */
export function ifExists<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

/** A user's file for reading: decoded, with LF line ends. Lossy, so never write it back. */
export function readText(file: string): string {
  const bytes = fs.readFileSync(file);
  // The decoder is loaded only when it is needed, which spares a hook its start-up.
  return toLf(isUtf8(bytes) ? bytes.toString() : legacyHookDecode(bytes));
}

/** `readText` of a file that may not exist. */
export function readTextIfThere(file: string): string {
  return fs.existsSync(file) ? (ifExists(() => readText(file)) ?? "") : "";
}

/** The text of a small file that a program wrote; empty where it does not exist. It spares hooks a thrown error. */
export function readIfThere(file: string): string {
  return fs.existsSync(file) ? (ifExists(() => fs.readFileSync(file, "utf8")) ?? "") : "";
}

/** A user's file for rewriting: BOM and line ends kept, null where it does not exist. */
export function readExact(file: string): string | null {
  const bytes = ifExists(() => fs.readFileSync(file));
  if (!bytes) return null;
  if (isUtf8(bytes) && !bytes.includes(0)) return bytes.toString();
  throw new UserError(`${file} is not UTF-8, so it cannot be rewritten byte for byte. Save it as UTF-8.`);
}

/** `readExact` for a file that we are about to write, which a cloned repository may have made a symlink. */
export function readNoSymlink(file: string): string | null {
  if (!fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return readExact(file);
  throw new UserError(`${file} is a symlink, and cwm does not write through one. Make it a plain file.`);
}

/** One of our own JSON files. */
export function readJson<T>(file: string): T | undefined {
  if (!fs.existsSync(file)) return undefined;
  try {
    return ifExists(() => JSON.parse(fs.readFileSync(file, "utf8")) as T);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new UserError(`${file} is damaged (${error.message}). Mend it, or move it away.`);
  }
}

/** One that is written without fsync, or can be done without. Undefined where it is missing or damaged. */
export function readJsonIfSound<T>(file: string): T | undefined {
  return (parseJson(readIfThere(file)) as T | null) ?? undefined;
}

/**
 * Replaces a file whole or not at all, through any symlink, keeping its mode. The temporary name is fixed, so
 * the retry after a crash clears it; callers hold a lock or write a name of their own.
 */
export function writeAtomic(file: string, data: string | Uint8Array, mode?: number): void {
  const target = realPath(file);
  const temporary = temporaryOf(target);
  makeFolder(path.dirname(target));
  removeFile(temporary);
  try {
    fs.writeFileSync(temporary, data, { flag: "wx", flush: true });
    const kept = mode ?? fs.statSync(target, { throwIfNoEntry: false })?.mode;
    if (kept !== undefined) fs.chmodSync(temporary, kept);
    renameFile(temporary, target);
  } catch (error) {
    removeFile(temporary);
    throw Object.assign(error as Error, { path: file });
  }
}

/** Makes the renames and removals in a folder outlast a power cut. */
export function syncFolder(dir: string): void {
  let descriptor: number | undefined;
  try {
    descriptor = fs.openSync(dir, "r");
    fs.fsyncSync(descriptor);
  } catch {
    // Windows and some network file systems cannot. The writes themselves have succeeded.
  }
  if (descriptor !== undefined) fs.closeSync(descriptor);
}

/**
 * `writeAtomic` for a cache or a hook's record. It needs no lock, so several processes may write one file at once.
 * It skips fsync for speed, so a power cut may empty the file.
 */
export function writeWithoutFsync(file: string, data: string | Uint8Array): void {
  const temporary = `${temporaryOf(file)}${process.pid}`;
  makeFolder(path.dirname(file));
  try {
    fs.writeFileSync(temporary, data);
    renameFile(temporary, file);
  } catch (error) {
    removeFile(temporary);
    throw error;
  }
}

/** Blocks the process, for a file or a pipe that is not ready. */
export function sleepSync(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}

const RENAME_WAITS_MS = [10, 20, 40, 80, 160, 320, 640, 1280];

/** On Windows a rename fails while a virus scanner, an indexer or a reader has either file open, so it is retried. */
export function renameFile(from: string, to: string): void {
  for (const waitMs of process.platform === "win32" ? RENAME_WAITS_MS : []) {
    try {
      fs.renameSync(from, to);
      return;
    } catch (error) {
      if (!["EPERM", "EACCES", "EBUSY"].includes(codeOf(error) ?? "")) throw error;
      sleepSync(waitMs);
    }
  }
  fs.renameSync(from, to);
}

/** With its parents. Node's `recursive` option would report a read-only or full disk as ENOENT. */
export function makeFolder(dir: string, mode?: number): void {
  if (fs.existsSync(dir) || path.dirname(dir) === dir) return;
  makeFolder(path.dirname(dir), mode);
  try {
    fs.mkdirSync(dir, { mode });
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
}

export function temporaryOf(file: string): string {
  return path.join(path.dirname(file), `.${path.basename(file)}.cwm-tmp`);
}

export function isFile(file: string): boolean {
  return fs.existsSync(file) && fs.statSync(file).isFile();
}

export function isFolder(file: string): boolean {
  return fs.existsSync(file) && fs.statSync(file).isDirectory();
}

export function removeFile(file: string): void {
  if (fs.lstatSync(file, { throwIfNoEntry: false })) ifExists(() => fs.unlinkSync(file));
}

/** The sorted names in a folder, less hidden ones; none where it does not exist. */
export function listNames(dir: string): string[] {
  const names = fs.existsSync(dir) ? (ifExists(() => fs.readdirSync(dir)) ?? []) : [];
  return names.filter((name) => !name.startsWith(".")).sort();
}

/** The path with every symlink resolved, as far as it exists. */
export function realPath(file: string): string {
  const parent = path.dirname(file);
  if (fs.existsSync(file)) return fs.realpathSync.native(file);
  return parent === file ? file : path.join(realPath(parent), path.basename(file));
}

/** True for `dir` itself too. It compares names only: resolve symlinks first. */
export function isInside(dir: string, file: string): boolean {
  const relative = path.relative(dir, file);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}

/** A relative path with forward slashes, as links and reports show it. */
export function relativePath(dir: string, file: string): string {
  return path.relative(dir, file).replaceAll(path.sep, "/");
}
