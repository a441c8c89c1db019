// The wikis that a session reads beside its own: those of a monorepo's other projects, and extra ones.

import fs from "node:fs";
import path from "node:path";
import { unless } from "../base/errors.ts";
import { diskTree } from "../base/file-tree.ts";
import { isFolder, isInside, realPath, relativePath } from "../base/files.ts";
import { hash } from "../base/hash.ts";
import { type Env, homeDir } from "../base/process.ts";
import { findCheckout } from "../git/checkout.ts";
import { GitError } from "../git/run.ts";
import { isTracked } from "../git/work-tree.ts";
import { chooseLogFolder } from "./log-folder.ts";
import { lookupIn, type Project } from "./project.ts";
import { foldersUp, holdsWiki, isRootBySettings, locate, settingsValue } from "./root.ts";
import { readCache, writeCache } from "./state.ts";

// The other projects of one repository.

/** The projects above a monorepo's package that have a wiki of their own, nearest first. */
export function projectsAbove(project: Project): Project[] {
  return otherProjectsFrom(project, path.dirname(project.root));
}

/** Those at or above a folder of the project's checkout, nearest first. */
export function otherProjectsFrom(project: Project, folder: string): Project[] {
  const checkout = findCheckout(project.root);
  if (!checkout || !isInside(checkout.top, folder)) return [];
  const env = withoutOwnSettings(project);
  return foldersUp(folder, checkout)
    .filter((dir) => isInside(checkout.top, dir) && (holdsWiki(dir) || isRootBySettings(dir, env)))
    .flatMap((dir) => {
      try {
        return project.open(locate(dir, env), env);
      } catch {
        // Its faults are told to those who work in it.
        return [];
      }
    })
    .filter(({ knowledgeDir }) => knowledgeDir !== project.knowledgeDir && fs.existsSync(knowledgeDir));
}

/** The client copies the project's settings into the environment, and they do not describe other projects. */
function withoutOwnSettings({ env, settings }: Project): Env {
  const isCopied = (name: string): boolean =>
    name.startsWith("CWM_") && settings.some((file) => settingsValue(file, name) === env[name]);
  return Object.fromEntries(Object.entries(env).filter(([name]) => !isCopied(name)));
}

// The wikis that CWM_EXTRA_WIKIS names. They are only read.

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
  if (!isFolder(dir)) return "it is not a folder. Correct it or take it out";
  const overlaps = (other: string): boolean => isInside(dir, other) || isInside(other, dir);
  if (!isInside(knowledgeDir, dir) && [knowledgeDir, dailyDir, journalDir].some(overlaps)) {
    return "it holds this project's own wiki or logs. Name the other wiki's folder";
  }
}

/** The client copies the settings into the environment, so a value that a settings file has counts as that file's. */
function isOwnValue(project: Project, value: string): boolean {
  const holders = project.settings.filter((file) => settingsValue(file, NAME) === value);
  return (
    holders.length === 0 || holders.some((each) => each !== project.settings[0] && !mayBeTracked(project, each.file))
  );
}

/** Git is asked once for each version of the file. Where it cannot say, the file may be tracked. */
function mayBeTracked(project: Project, given: string): boolean {
  const file = realPath(given);
  const version = diskTree(path.dirname(file)).info(path.basename(file))?.version;
  const known = readCache<{ file: string; version?: string; tracked: boolean }>(project, TRACKED);
  if (version && known?.file === file && known.version === version) return known.tracked;
  const tracked = unless(GitError, () => isTracked(file, project.env));
  if (tracked !== undefined) writeCache(project, TRACKED, { file, version, tracked });
  return tracked ?? true;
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
  return {
    ...project,
    ...state,
    root,
    mainRoot: root,
    knowledgeDir,
    dailyDir,
    journalDir,
    files,
    standIn: undefined,
    readBy: project,
  };
}
