// Which entries wait for compile, and when it may start by itself.
import fs from "node:fs";
import path from "node:path";
import { count } from "../../base/text.ts";
import { daysSince } from "../../base/time.ts";
import type { Wiki } from "../../wiki/layout.ts";
import { DRAFTS_FOLDER } from "../../wiki/layout.ts";
import { type Entry, entryKey } from "../../wiki/log.ts";
import { isMerging } from "../checkout.ts";
import type { Project } from "../project.ts";
import { readHeld } from "./ledger.ts";
import { isEntryParked, readRetryState } from "./retry.ts";

const DAYS_LEFT_TO_AUTHOR = 7;

export function manifestPath(wiki: Wiki): string {
  return path.join(wiki.knowledgeDir, DRAFTS_FOLDER, "manifest.json");
}

export function hasDrafts(wiki: Wiki): boolean {
  return fs.existsSync(manifestPath(wiki));
}

/** The entries that no mark covers, each once. */
export function uncompiled(entries: Entry[]): Entry[] {
  return [...new Map(entries.filter((entry) => !entry.result).map((entry) => [entryKey(entry), entry])).values()];
}

/** The entries that an automatic compile would take now, or the reason why it waits. */
export function planAutoCompile(
  project: Project,
  entries: Entry[],
  isMine: (author: string) => boolean,
  now: Date,
): { take: Entry[]; waits?: string } {
  const waiting = uncompiled(entries);
  if (waiting.length === 0) return { take: [] };
  const { autoCompile, compileAfterHour, backlogDays } = project.config;
  const wait = (waits: string): { take: Entry[]; waits: string } => ({ take: [], waits });
  if (!autoCompile) return wait("CWM_AUTO_COMPILE is 0");
  if (hasDrafts(project)) return wait("drafts await review");
  if (isMerging(project.root)) return wait("a merge or rebase is under way");

  const held = readHeld(project);
  const setbacks = readRetryState(project);
  const take = waiting.filter((entry) => {
    if (isEntryParked(setbacks, entryKey(entry))) return false;
    if (!entry.meta) return held !== undefined && !held.has(entry.id);
    return !entry.meta.by || isMine(entry.meta.by) || daysSince(entry.date, now) >= DAYS_LEFT_TO_AUTHOR;
  });
  if (take.length === 0) {
    return wait(`they are parked, older than cwm, or left to their authors for ${DAYS_LEFT_TO_AUTHOR} days`);
  }
  const days = new Set(take.map(({ date }) => date)).size;
  if (now.getHours() >= compileAfterHour || days >= backlogDays) return { take };
  return wait(`compile starts after ${compileAfterHour}:00, or at a backlog of ${count(backlogDays, "day")}`);
}
