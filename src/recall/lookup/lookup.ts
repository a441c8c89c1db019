// What the parser made of the wiki and the logs, kept in the state because a hook has no time to parse them again.
// It is used only while every file is as it was then. Otherwise it is built anew, so it never changes a result.

import path from "node:path";
import { projectsAbove } from "../../project/monorepo.ts";
import { listArticles, listLogs, treePath } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { cachePath } from "../../project/state.ts";
import { readVerdicts } from "../../project/verdicts.ts";
import { isIndex } from "../../wiki/layout.ts";
import { readStaleMarks, type StaleReason } from "../stale-marks.ts";
import { buildLookup, type Holders, type Survey } from "./build.ts";
import type { Digest } from "./digest.ts";
import { openShelf, type Shelf } from "./key-value-file.ts";
import type { Overview } from "./overview.ts";

export type Lookup = {
  project: Project;
  /** Of all articles, below the wiki folder. */
  paths: string[];
  /** False where the deadline left some articles unread. They are known by name alone. */
  isComplete: boolean;
  overview: () => Overview;
  digest: (path: string) => Digest | undefined;
  term: (term: string) => Holders;
  staleReason: StaleReason;
};

/** The project's own, then those of the projects above it in a monorepo. */
export type Lookups = [Lookup, ...Lookup[]];

/** The build replaces this with a hash of the source, so that no release trusts the lookup of another. */
const ENGINE = process.env.CWM_BUILD ?? "";

const HOOK_PARSING_MS = 4000;
const UNKNOWN: Holders = { rarity: 1, places: [], shares: [] };

/** Runs `use` with the project's lookups. A hook names the time at which parsing must stop, lest it be killed. */
export function withLookups<T>(project: Project, use: (lookups: Lookups) => T, deadline = Infinity): T {
  const shelves: Shelf[] = [];
  const open = (each: Project): Lookup => openLookup(each, shelves, deadline);
  try {
    return use([open(project), ...projectsAbove(project).map(open)]);
  } finally {
    for (const shelf of shelves) shelf.close();
  }
}

/** Leaves the hook half of its time to save what it has parsed, and to answer. */
export const hookDeadline = (): number => Date.now() + HOOK_PARSING_MS;

/** Does the work now, so that the next hook need not. */
export function refreshLookup(project: Project): void {
  withLookups(project, () => {});
}

function openLookup(project: Project, opened: Shelf[], deadline: number): Lookup {
  const file = cachePath(project, "lookup");
  const survey = surveyFiles(project);
  const shelf = openShelf(file);
  const isCurrent = survey.stamp !== undefined && shelf?.get("stamp") === survey.stamp;
  if (shelf && isCurrent) opened.push(shelf);
  const records =
    shelf && isCurrent ? shelf : buildLookup(project, survey, { file, old: shelf, engine: ENGINE, deadline });
  const parsed = new Map<string, unknown>();
  const read = <T>(key: string): T | undefined => {
    if (!parsed.has(key)) parsed.set(key, JSON.parse(records.get(key) ?? "null") ?? undefined);
    return parsed.get(key) as T | undefined;
  };
  return {
    project,
    paths: survey.paths,
    isComplete: isCurrent || records.get("unread") === "0",
    overview: () => read("overview") as Overview,
    digest: (name) => read(`digest ${JSON.stringify(name)}`),
    term: (term) => read(`term ${term}`) ?? UNKNOWN,
    staleReason: readStaleMarks(project),
  };
}

function surveyFiles(project: Project): Survey {
  const { files } = project;
  const versionOf = (file: string): string | undefined => {
    const info = files.info(file);
    const target = info?.kind === "link" ? files.info(files.resolve(file)) : info;
    return target ? target.version : "missing";
  };
  const folder = treePath(project, project.knowledgeDir);
  const paths = listArticles(project);
  const versions = paths.map((name) => versionOf(`${folder}/${name}`));
  const others = [
    ...files.list(folder).flatMap(({ name }) => (isIndex({ path: name }) ? path.posix.join(folder, name) : [])),
    ...listLogs(project, "archived").map((file) => treePath(project, file)),
  ];
  const otherVersions = others.map(versionOf);
  if (versions.includes(undefined) || otherVersions.includes(undefined)) return { paths, versions };
  const verdicts = [...readVerdicts(project).names];
  return {
    paths,
    versions,
    stamp: JSON.stringify([ENGINE, folder, paths, versions.join(), others, otherVersions, verdicts]),
  };
}
