// The wikis that CWM_EXTRA_WIKIS names. They are only read.

import fs from "node:fs";
import path from "node:path";
import { diskTree } from "../base/file-tree.ts";
import { isInside, realPath, relativePath } from "../base/files.ts";
import { hash } from "../base/hash.ts";
import { homeDir } from "../base/process.ts";
import { GitError } from "../git/run.ts";
import { listTracked } from "../git/work-tree.ts";
import { chooseLogFolder } from "./log-folder.ts";
import { lookupIn, type Project } from "./project.ts";
import { holdsWiki, locate, settingsValue } from "./root.ts";
import { readCache, writeCache } from "./state.ts";

const NAME = "CWM_EXTRA_WIKIS";
const TRACKED = "tracked-settings.json";

/** A folder may be a wiki, or a project that has one. `warnings` name those that are not read. */
export function findExtraWikis(project: Project): { wikis: Project[]; warnings: string[] } {
  const { value = "", origin } = lookupIn(project, project.env)(NAME) ?? {};
  const folders = new Set<string>();
  const warnings: string[] = [];
  for (const given of value.split(path.delimiter).flatMap((each) => each.trim() || [])) {
    const dir = wikiFolderOf(project, given);
    const fault = faultOf(project, dir, value);
    if (fault) warnings.push(`${JSON.stringify(given)} of ${NAME} in ${origin} is not read: ${fault}.`);
    else if (!isInside(project.knowledgeDir, dir)) folders.add(dir);
  }
  return { wikis: [...folders].map((dir) => openExtra(project, dir)), warnings };
}

/** `../handbook` leads nowhere from a worktree that lies elsewhere, so the main one is tried too. */
function wikiFolderOf({ root, mainRoot, env }: Project, given: string): string {
  const named = given.replace(/^~(?=$|[/\\])/, () => homeDir(env));
  const dir = path.resolve(fs.existsSync(path.resolve(root, named)) ? root : mainRoot, named);
  return realPath(holdsWiki(dir) ? path.join(dir, "knowledge") : dir);
}

function faultOf(project: Project, dir: string, value: string): string | undefined {
  const { root, knowledgeDir, dailyDir, journalDir = dailyDir } = project;
  const isWithin = isInside(root, dir) && !/(^|\/)\.git(\/|$)/i.test(relativePath(root, dir));
  if (!isWithin && !isOwnValue(project, value)) {
    return `it is outside the project, and a repository may not choose that. If you trust it, set ${NAME} in your own environment, or in untracked local settings`;
  }
  if (!fs.existsSync(dir) || !fs.statSync(dir).isDirectory()) return "it is not a folder. Correct it or take it out";
  const overlaps = (other: string): boolean => isInside(dir, other) || isInside(other, dir);
  if (!isInside(knowledgeDir, dir) && [knowledgeDir, dailyDir, journalDir].some(overlaps)) {
    return "it holds this project's own wiki or logs. Name the other wiki's folder";
  }
}

/** The client copies the settings into the environment, so a value that a settings file has counts as that file's. */
function isOwnValue(project: Project, value: string): boolean {
  const holders = project.settings.filter((file) => settingsValue(file, NAME) === value);
  return holders.length === 0 || holders.some((each) => each !== project.settings[0] && !isTracked(project, each.file));
}

/** Git is asked once for each version of the file. Where it fails, the file may be tracked. */
function isTracked(project: Project, given: string): boolean {
  const file = realPath(given);
  const [root, name] = [path.dirname(file), path.basename(file)];
  const version = diskTree(root).info(name)?.version;
  const known = readCache<{ file: string; version?: string; tracked: boolean }>(project, TRACKED);
  if (version && known?.file === file && known.version === version) return known.tracked;
  try {
    const tracked = listTracked({ root, env: project.env }).some((each) => each.toLowerCase() === name.toLowerCase());
    writeCache(project, TRACKED, { file, version, tracked });
    return tracked;
  } catch (error) {
    if (error instanceof GitError) return true;
    throw error;
  }
}

/**
 * Its logs are read only to learn what was forgotten or corrected there. Where it is a project of this machine, its own
 * state is used: that knows what is stale, private or forgotten, and its `forget` clears what is cached.
 */
function openExtra(project: Project, knowledgeDir: string): Project {
  const root = path.dirname(knowledgeDir);
  const { dir: dailyDir, journalDir } = chooseLogFolder({ root, mainRoot: root }, knowledgeDir, project.env);
  const files = { ...diskTree(root), name: `extra-${hash(knowledgeDir, 8)}-` };
  const { stateDir } = locate(root, project.env);
  const state = fs.existsSync(stateDir) && { stateDir, unrecorded: undefined };
  return { ...project, ...state, root, knowledgeDir, dailyDir, journalDir, files, standIn: undefined, readBy: project };
}
