// Which entries wait for compile, and when it may start by itself.

import { readJson } from "../../base/files.ts";
import { count } from "../../base/text.ts";
import { daysSince } from "../../base/time.ts";
import { operationUnderWay } from "../../git/head.ts";
import { type Caller, whyNoCall } from "../../model/may-call.ts";
import { isEntryParked, readRetryState } from "../../model/retry.ts";
import { hasDrafts } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { type Store, statePath, writeState } from "../../project/state.ts";
import { type Entry, uncompiled } from "../../wiki/log.ts";

const DAYS_LEFT_TO_AUTHOR = 7;

/** `take` is empty where compile `waits`. */
export type AutoCompile = { take: Entry[]; waits?: string };

/** The entries that an automatic compile would take now, or the reason why it waits. */
export function planAutoCompile(
  project: Project,
  entries: Entry[],
  isMine: (author: string) => boolean,
  now: Date,
  caller: Caller = "compile",
): AutoCompile {
  const waiting = uncompiled(entries);
  if (waiting.length === 0) return { take: [] };
  const held = readHeld(project);
  const retry = readRetryState(project);
  const take = waiting.filter((entry) => {
    if (isEntryParked(retry, entry)) return false;
    if (!entry.meta) return held !== undefined && !held.has(entry.id);
    return !entry.meta.by || isMine(entry.meta.by) || daysSince(entry.date, now) >= DAYS_LEFT_TO_AUTHOR;
  });
  const waits =
    whyCompileWaits(project, take, now) ?? whyNoCall(project, caller, now.getTime())?.cause.replace(/\.$/, "");
  return waits ? { take: [], waits } : { take };
}

function whyCompileWaits(project: Project, take: Entry[], now: Date): string | undefined {
  const { autoCompile, compileAfterHour, backlogDays } = project.config;
  if (!autoCompile) return "CWM_AUTO_COMPILE is 0";
  if (hasDrafts(project)) return "drafts await review";
  const operation = operationUnderWay(project);
  if (operation) return `a ${operation === "merge" ? "merge or rebase" : operation} is under way`;
  if (take.length === 0) {
    return `they are parked, older than cwm, or left to their authors for ${DAYS_LEFT_TO_AUTHOR} days`;
  }
  const days = new Set(take.map(({ date }) => date)).size;
  if (now.getHours() >= compileAfterHour || days >= backlogDays) return undefined;
  return `compile starts after ${compileAfterHour}:00, or at a backlog of ${count(backlogDays, "day")}`;
}

// The sections that people or other tools had logged before cwm came. No automatic compile takes them.

/** Their ids; undefined in a clone where nobody has looked yet. */
export function readHeld(store: Store): Set<string> | undefined {
  const ids = readJson<string[]>(statePath(store, "held.json"));
  return ids && new Set(ids);
}

export function holdForeign(store: Store, entries: Entry[]): Entry[] {
  const foreign = entries.filter((entry) => !entry.meta && !entry.result);
  writeState(store, "held.json", [...new Set([...(readHeld(store) ?? []), ...foreign.map(({ id }) => id)])]);
  return foreign;
}
