// What the parser made of the wiki and the logs, kept in the state because a hook has no time to parse them again.
// It is built anew when a file has changed, so it never gives an outdated line.

import { findExtraWikis, projectsAbove } from "../../project/other-wikis.ts";
import type { Project } from "../../project/project.ts";
import { cachePath } from "../../project/state.ts";
import { readStaleMarks, type StaleReason } from "../stale-marks.ts";
import { buildLookup, type Filed, type Holders } from "./build.ts";
import type { Digest } from "./digest.ts";
import { type KeyValueFile, openKeyValueFile } from "./key-value-file.ts";
import type { Overview } from "./overview.ts";
import { isUnchanged, settingOf, surveyFiles, type Watch } from "./survey.ts";

/** A page is named by its path from the wiki folder. A log whose notes wait for compile counts as one. */
export type Lookup = {
  project: Project;
  /** False where the deadline left some articles unread. They are known by name alone. */
  isComplete: boolean;
  /** As `versionOfPages` gives it. */
  version?: string;
  overview: () => Overview;
  digest: (path: string) => Digest | undefined;
  /** The articles that hold a term, by their places. */
  term: (term: string) => Holders;
  pathAt: (place: number) => string;
  /** The lines that are filed under a key: see `keysOf`. */
  filed: (key: string) => Line[];
  /** The words under which a symptom is filed. */
  symptomWords: () => string[];
  staleReason: StaleReason;
  /** Whether a page, and the logs that it cites, are as they were when it was parsed. */
  isCurrent: (path: string) => boolean;
};

/** The project's own, then those of the other wikis that its sessions read. */
export type Lookups = [Lookup, ...Lookup[]];
export type Line = Filed & { lookup: Lookup };

/** `all` compares every file with the lookup. `landmarks` compares a large wiki's folders, index and newest logs. */
type Check = "all" | "landmarks";

/** No everyday word, name or message is rarer than this. */
export const EVERYDAY_RARITY = 0.45;
const HOOK_PARSING_MS = 4000;
const UNKNOWN: Holders = { rarity: 1, places: [], shares: [] };

/** Runs `use` with the project's lookups. A hook names the time at which parsing must stop, lest it be killed. */
export function withLookups<T>(
  project: Project,
  use: (lookups: Lookups) => T,
  deadline = Infinity,
  check: Check = "all",
): T {
  const opened: KeyValueFile[] = [];
  const open = (each: Project): Lookup => openLookup(each, opened, deadline, check);
  const above = projectsAbove(project);
  const isNew = (extra: Project): boolean => above.every(({ knowledgeDir }) => knowledgeDir !== extra.knowledgeDir);
  const others = [...above, ...findExtraWikis(project).wikis.filter(isNew)];
  try {
    return use([open(project), ...others.map(open)]);
  } finally {
    for (const file of opened) file.close();
  }
}

/**
 * For the hooks of a tool call, whose time must not grow with the wiki. Beside the landmarks, only the pages of the
 * results are checked. Where one has changed, `find` runs again, so it must only read.
 */
export function findQuickly<T extends Pick<Line, "lookup" | "path">>(
  project: Project,
  find: (lookups: Lookups) => T[],
  deadline?: number,
): T[] {
  const findCurrent = (lookups: Lookups): T[] | undefined => {
    const found = find(lookups);
    return found.every(({ lookup, path }) => lookup.isCurrent(path)) ? found : undefined;
  };
  return withLookups(project, findCurrent, deadline, "landmarks") ?? withLookups(project, find, deadline);
}

/** Leaves the hook half of its time to save what it has parsed, and to answer. */
export const hookDeadline = (): number => Date.now() + HOOK_PARSING_MS;

/** Does the work now, so that the next hook need not. */
export function refreshLookup(project: Project): void {
  withLookups(project, () => {});
}

function openLookup(project: Project, opened: KeyValueFile[], deadline: number, check: Check): Lookup {
  const file = cachePath(project, `${project.files.name ?? ""}lookup`);
  const old = openKeyValueFile(file);
  const setting = settingOf(project);
  const kept = old?.get("setting") === setting ? old : undefined;
  const landmarks = check === "landmarks" && kept?.get("landmarks");
  const survey = landmarks && isUnchanged(project, JSON.parse(landmarks)) ? undefined : surveyFiles(project);
  const isOutdated = survey && (!survey.stamp || survey.stamp !== kept?.get("stamp"));
  if (old && !isOutdated) opened.push(old);
  const records = isOutdated ? buildLookup(project, survey, { file, old, setting, deadline }) : old;

  const parsed = new Map<string, unknown>();
  const read = <T>(kind: string, name?: string | number): T | undefined => {
    const key = name === undefined ? kind : `${kind} ${JSON.stringify(name)}`;
    if (!parsed.has(key)) parsed.set(key, JSON.parse(records?.get(key) ?? "null") ?? undefined);
    return parsed.get(key) as T | undefined;
  };
  const lookup: Lookup = {
    project,
    isComplete: !isOutdated || read("unread") === 0,
    version: read("version"),
    overview: () => read("overview") as Overview,
    digest: (path) => read("digest", path),
    term: (term) => read("term", term) ?? UNKNOWN,
    pathAt: (place) => read("path", place) ?? "",
    filed: (key) => read<Filed[]>("filed", key)?.map((each) => ({ ...each, lookup })) ?? [],
    symptomWords: () => read<string>("symptom words")?.split(" ") ?? [],
    staleReason: readStaleMarks(project),
    isCurrent: (path) => survey !== undefined || isUnchanged(project, read("watch", path) as Watch),
  };
  return lookup;
}
