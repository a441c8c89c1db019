// The one place that chooses between the two stores. Hooks and commands open a project here.

import type { Env } from "./base/process.ts";
import { withWorkTreeStore } from "./history/work-tree-store.ts";
import { findStanding } from "./project/places.ts";
import { lookupIn, type Project, readSite } from "./project/project.ts";
import { findLocation, type Location, locate } from "./project/root.ts";
import { withBranchStore } from "./team/branch-store.ts";
import { inheritsTeamMode } from "./team/record.ts";

export function openProject(location: Location, env: Env): Project {
  const site = { ...readSite(location, env), open: openProject };
  const isChosen = lookupIn(location, env)("CWM_WRITE_TO") !== undefined;
  if (!isChosen && inheritsTeamMode(site)) site.config.writeTo = "branch";
  return site.config.writeTo === "branch" ? withBranchStore(site) : withWorkTreeStore(site);
}

export function findProject(start: string, env: Env): Project {
  return openProject(findLocation(start, env), env);
}

/** The project that a hook saw at `root`. Its folder may have been renamed, or its worktree removed, since then. */
export function reopenProject(root: string, stateDir: string | undefined, env: Env): Project {
  return openProject(locate(stateDir ? findStanding({ root, stateDir }, [root]) : root, env), env);
}
