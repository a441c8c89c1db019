import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../base/errors.ts";
import { ifExists, listNames, makeFolder, readJson, writeAtomic } from "../../base/files.ts";

/** Anything that knows the project's state folder. docs/formats.md lists what is in it. */
export type Store = { stateDir: string };

const FORMAT = 1;

export function statePath(store: Store, ...parts: string[]): string {
  return path.join(store.stateDir, ...parts);
}

/** Where `cwm view` writes by default. */
export function viewPath(store: Store): string {
  return statePath(store, "view.html");
}

/** Makes the private state folder. Call it before any write there. */
export function ensureState(store: Store): void {
  const file = statePath(store, "format");
  const format = ifExists(() => fs.readFileSync(file, "utf8"));
  if (Number(format) > FORMAT) {
    throw new UserError(`${store.stateDir} was written by a newer cwm (format ${Number(format)}). Update cwm.`);
  }
  if (format) return;
  makeFolder(store.stateDir, 0o700);
  fs.writeFileSync(file, `${FORMAT}\n`);
}

export function writeState(store: Store, name: string, value: unknown): void {
  ensureState(store);
  writeAtomic(statePath(store, name), JSON.stringify(value));
}

/** The names of the records in one of the state's folders, without `.json`. */
export function listRecords(store: Store, folder: string): string[] {
  return listNames(statePath(store, folder))
    .filter((name) => name.endsWith(".json"))
    .map((name) => name.slice(0, -".json".length));
}

export function recordPath(store: Store, folder: string, name: string): string {
  return statePath(store, folder, `${name}.json`);
}

export function readRecords<T>(store: Store, folder: string): T[] {
  return listRecords(store, folder).flatMap((name) => readJson<T>(recordPath(store, folder, name)) ?? []);
}

export function appendStateLine(store: Store, name: string, line: string): void {
  ensureState(store);
  makeFolder(path.dirname(statePath(store, name)));
  fs.appendFileSync(statePath(store, name), `${line}\n`);
}

export function readStateLines(store: Store, name: string): string[] {
  const file = statePath(store, name);
  const text = fs.existsSync(file) ? ifExists(() => fs.readFileSync(file, "utf8")) : "";
  return text?.split("\n").filter(Boolean) ?? [];
}
