// The state's records hold absolute paths, and outlast renames and mounts. This says where those paths are now.

import fs from "node:fs";
import path from "node:path";
import { UserError } from "../base/errors.ts";
import { isInside, listNames } from "../base/files.ts";
import { isWorkFolder, rootsByWorktree } from "../git/checkout.ts";
import { findState, readPlaces } from "./identity.ts";
import type { Store } from "./state.ts";

type Rooted = Store & { root: string; mainRoot?: string };

/** Where a recorded root, or a file below one or in the state, is now. A path that has no new place stays as it is. */
export function currentPath(project: Rooted, recorded: string): string {
  const stateTail = path.sep + path.join(...project.stateDir.split(path.sep).slice(-2)) + path.sep;
  const [, inState] = recorded.split(stateTail);
  if (inState) return path.join(project.stateDir, inState);
  const around = readPlaces(project.stateDir).filter(({ root }) => isInside(root, recorded));
  const [place] = around.sort((a, b) => b.root.length - a.root.length);
  if (!place || hasState(project, place.root)) return recorded;
  const root = rootOfWorktree(project, place.worktree ?? "");
  return root ? path.join(root, path.relative(place.root, recorded)) : recorded;
}

/** The project's root in the worktree that git knows by this name, "" for the main one. Undefined once it is removed. */
function rootOfWorktree(project: Rooted, name: string): string | undefined {
  const mainRoots = readPlaces(project.stateDir).filter(({ folder }) => folder);
  const roots = [...mainRoots.map(({ root }) => root), project.mainRoot];
  const main = roots.findLast((dir) => dir && hasState(project, dir));
  return name ? rootsByWorktree(main ?? project.root).get(name) : main;
}

/** Where the first of these roots that still stands is now; failing that, any worktree that the state has known. */
export function findStanding(project: Rooted, roots: string[]): string {
  for (const root of [...roots, ...readPlaces(project.stateDir).map((place) => place.root)]) {
    const dir = currentPath(project, root);
    if (isWorkFolder(dir) && hasState(project, dir)) return dir;
  }
  throw new UserError(`${project.root} is gone. Its work waits for the next session in the project, wherever that is.`);
}

/** The paths that the project and its worktrees once had, that are free now, and that no other project has had. */
export function formerRoots({ stateDir }: Store): string[] {
  const rootsOf = (dir: string): string[] => readPlaces(dir).map(({ root }) => root);
  const former = [...new Set(rootsOf(stateDir))].filter((root) => !fs.existsSync(root));
  // Containers mount many projects at one path.
  const others = former.length > 0 ? otherStates({ stateDir }).flatMap(rootsOf) : [];
  return former.filter((root) => !others.includes(root));
}

export function otherStates({ stateDir }: Store): string[] {
  const dir = path.dirname(stateDir);
  return listNames(dir).flatMap((name) => (name === path.basename(stateDir) ? [] : path.join(dir, name)));
}

/** Whether a folder exists, and is this project's root in one of its worktrees. */
function hasState({ stateDir }: Store, dir: string): boolean {
  return fs.existsSync(dir) && findState(path.dirname(stateDir), dir).stateDir === stateDir;
}
