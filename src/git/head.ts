// What is checked out, and what git is in the middle of. Hooks ask this, so it is read from git's files. Only in a
// repository that keeps its refs in a reftable, which is binary, is git started.

import fs from "node:fs";
import path from "node:path";
import { readIfThere } from "../base/files.ts";
import { type Checkout, findCheckout } from "./checkout.ts";
import { type GitPlace, tryRun } from "./run.ts";

/** `branch` is absent on a detached HEAD, and `commit` before the first one. `since` is the time of the last switch. */
export type Head = { branch?: string; commit?: string; since: number };

const BRANCHES = "refs/heads/";
const OBJECT_ID = /^[0-9a-f]{40,64}$/;

/** Undefined on a detached HEAD, and outside git. */
export function currentBranch(place: GitPlace): string | undefined {
  const checkout = findCheckout(place.root);
  if (!checkout) return undefined;
  const ref = usesReftable(checkout) ? tryRun(place, ["symbolic-ref", "-q", "HEAD"]) : readHeadFile(checkout);
  return ref?.startsWith(BRANCHES) ? ref.slice(BRANCHES.length) : undefined;
}

/** Undefined outside git. */
export function readHead(place: GitPlace): Head | undefined {
  const checkout = findCheckout(place.root);
  if (!checkout || !readHeadFile(checkout)) return undefined;
  const commit = readRef(place, "HEAD");
  const branch = currentBranch(place);
  if (usesReftable(checkout)) return { branch, commit, since: commit ? askLastSwitch(place) : 0 };
  // Git rewrites this file only at a switch.
  return { branch, commit, since: Math.floor(fs.statSync(path.join(checkout.gitDir, "HEAD")).mtimeMs) };
}

/** A text that changes when HEAD or its history does. Undefined outside git. It starts no process in any format. */
export function headStamp(dir: string): string | undefined {
  const checkout = findCheckout(dir);
  if (!checkout) return undefined;
  const { gitDir, commonDir } = checkout;
  const shallow = readIfThere(path.join(commonDir, "shallow"));
  // A linked worktree's HEAD is in tables of its own, and its branch is in the shared ones.
  if (usesReftable(checkout))
    return [readIfThere(tableList(gitDir)), readIfThere(tableList(commonDir)), shallow].join();
  const head = readHeadFile(checkout);
  return [head, head.startsWith("refs/") ? readRefFile(checkout, head) : "", shallow].join();
}

/** `merge` stands for a rebase, cherry-pick or revert too. */
export function operationUnderWay(place: GitPlace): "merge" | "bisect" | undefined {
  const gitDir = findCheckout(place.root)?.gitDir;
  if (!gitDir) return undefined;
  const hasFile = (name: string): boolean => fs.existsSync(path.join(gitDir, name));
  if (["MERGE_HEAD", "rebase-merge", "rebase-apply"].some(hasFile)) return "merge";
  if (["CHERRY_PICK_HEAD", "REVERT_HEAD"].some((name) => readRef(place, name))) return "merge";
  return hasFile("BISECT_LOG") ? "bisect" : undefined;
}

/** The object that a ref's full name points at, such as `HEAD` or `refs/stash`. */
export function readRef(place: GitPlace, ref: string): string | undefined {
  const checkout = findCheckout(place.root);
  if (!checkout) return undefined;
  if (usesReftable(checkout)) return tryRun(place, ["rev-parse", "--verify", "-q", ref]);
  const target = ref === "HEAD" ? readHeadFile(checkout) : ref;
  const id = OBJECT_ID.test(target) ? target : readRefFile(checkout, target);
  return OBJECT_ID.test(id) ? id : undefined;
}

const tableList = (dir: string): string => path.join(dir, "reftable", "tables.list");
const usesReftable = ({ commonDir }: Checkout): boolean => fs.existsSync(tableList(commonDir));

/** A ref's full name, or a commit. */
function readHeadFile({ gitDir }: Checkout): string {
  return readIfThere(path.join(gitDir, "HEAD")).replace(/^ref:/, "").trim();
}

function readRefFile({ gitDir, commonDir }: Checkout, ref: string): string {
  if (!ref) return "";
  if (!ref.startsWith("refs/")) return readIfThere(path.join(gitDir, ref)).trim();
  const loose = readIfThere(path.join(commonDir, ref)).trim();
  if (loose) return loose;
  const packed = readIfThere(path.join(commonDir, "packed-refs"));
  const end = packed.indexOf(` ${ref}\n`);
  return end < 0 ? "" : packed.slice(packed.lastIndexOf("\n", end) + 1, end);
}

/** To the second. Zero where the reflog has no switch. */
function askLastSwitch(place: GitPlace): number {
  const options = ["-1", "--no-show-signature", "--grep-reflog=^checkout: moving", "--date=unix", "--format=%gd"];
  const entry = tryRun(place, ["log", "--walk-reflogs", "--basic-regexp", ...options, "HEAD", "--"]);
  return Number(entry?.match(/@\{(\d+)\}/)?.[1] ?? 0) * 1000;
}
