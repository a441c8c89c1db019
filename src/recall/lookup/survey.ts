// What a lookup is built from, and how to tell that it has changed.

import fs from "node:fs";
import path from "node:path";
import { readIfThere } from "../../base/files.ts";
import { hash } from "../../base/hash.ts";
import { MERGED_ENTRIES, readVerdicts } from "../../project/logs.ts";
import { listLogs, manifestPath, treePath, walkWiki } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { statePath } from "../../project/state.ts";
import { isIndex, type Skipped } from "../../wiki/layout.ts";

/**
 * `paths` are the articles, below the wiki folder. `logs` and `landmarks` are paths from the root. The landmarks are the
 * index, and the folders into which a new page would come. `versions` go with all three, in that order. `stamp` is
 * missing while a file is too fresh to tell.
 */
export type Survey = {
  paths: string[];
  logs: string[];
  landmarks: string[];
  versions: Version[];
  stamp?: string;
  links: Skipped[];
};
type Version = string | undefined;

/** A few files, and a hash of the versions that they had. */
export type Watch = { files: string[]; stamp: string };

/** The build replaces this with a hash of the source, so that no release trusts the lookup of another. */
export const ENGINE = process.env.CWM_BUILD ?? "";

/** All but the pages and logs that decides what a lookup holds. */
export function settingOf(project: Project): string {
  const { knowledgeDir, dailyDir, config } = project;
  const verdicts = [...readVerdicts(project).names];
  const merged = readIfThere(statePath(project, MERGED_ENTRIES));
  const drafted = fs.statSync(manifestPath(project), { throwIfNoEntry: false })?.mtimeMs;
  const { compilePending, language } = config;
  return JSON.stringify([ENGINE, knowledgeDir, dailyDir, compilePending, language, verdicts, merged, drafted]);
}

export function surveyFiles(project: Project): Survey {
  const folder = treePath(project, project.knowledgeDir);
  const { paths, links } = walkWiki(project);
  const logs = listLogs(project, "archived").map((file) => treePath(project, file));
  const atTop = project.files.list(folder).filter(({ name, kind }) => kind === "folder" || isIndex({ path: name }));
  const visible = atTop.filter(({ name }) => !/^[._]/.test(name)).map(({ name }) => path.posix.join(folder, name));
  const landmarks = [folder, treePath(project, project.dailyDir), ...visible];
  const files = paths.map((name) => `${folder}/${name}`).concat(logs, landmarks);
  const versions = files.map((file) => versionOf(project, file));
  const stamp = versions.includes(undefined)
    ? undefined
    : JSON.stringify([paths, logs, landmarks, links]) + versions.join();
  return { paths, logs, landmarks, versions, stamp, links };
}

export const stampOf = (versions: Version[]): string => hash(versions.join());

/** Changes with the articles and the index, and not with the logs. Undefined while one is too fresh to tell. */
export function versionOfPages({ paths, logs, landmarks, versions }: Survey): string | undefined {
  const ofIndex = versions
    .slice(paths.length + logs.length)
    .filter((_, at) => /\/index\.md$/i.test(landmarks[at] ?? ""));
  const all = [...versions.slice(0, paths.length), ...ofIndex];
  return all.includes(undefined) ? undefined : stampOf([...paths, ...all]);
}

export function isUnchanged(project: Project, { files, stamp }: Watch): boolean {
  return stampOf(files.map((file) => versionOf(project, file))) === stamp;
}

function versionOf({ files }: Project, file: string): Version {
  const info = files.info(file);
  const target = info?.kind === "link" ? files.info(files.resolve(file)) : info;
  return target ? target.version : "missing";
}
