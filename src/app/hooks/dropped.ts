// For an agent that drops its start text, and says nothing: the text is given again with the next prompt.
// A session has a record while it is thought to hold the text. The record is how much of its transcript was checked.
import fs from "node:fs";
import path from "node:path";
import type { HookCall, HookRunner } from "../../agents/host.ts";
import { ifExists, makeFolder, removeFile } from "../../base/files.ts";
import { hash } from "../../base/hash.ts";
import { ensureState, type Store, statePath } from "../../project/state/store.ts";

/** A longer stretch is not read, and counts as a loss: the text twice is better than not at all. */
const MAX_CHECKED_BYTES = 16 * 1024 * 1024;

const recordOf = (store: Store, { session }: HookCall): string => statePath(store, "started", hash(session));
const sizeOf = (file: string): number => fs.statSync(file || "?", { throwIfNoEntry: false })?.size ?? 0;

export function markHeld(store: Store, call: HookCall): void {
  ensureState(store);
  makeFolder(path.dirname(recordOf(store, call)));
  fs.writeFileSync(recordOf(store, call), String(sizeOf(call.transcript)));
}

export function markDropped(store: Store, call: HookCall): void {
  removeFile(recordOf(store, call));
}

export function wasDropped(store: Store, call: HookCall, { signs }: NonNullable<HookRunner["drops"]>): boolean {
  const record = ifExists(() => fs.readFileSync(recordOf(store, call), "utf8"));
  if (!record) return true;
  const length = sizeOf(call.transcript) - Number(record);
  if (length === 0) return false;
  if (!(length > 0 && length < MAX_CHECKED_BYTES)) return true;
  const added = Buffer.alloc(length);
  const file = fs.openSync(call.transcript, "r");
  fs.readSync(file, added, 0, length, Number(record));
  fs.closeSync(file);
  return signs.some((sign) => added.includes(sign));
}
