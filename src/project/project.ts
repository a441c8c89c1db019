import fs from "node:fs";
import path from "node:path";
import { BACKENDS } from "../agents/table.ts";
import { UserError } from "../base/errors.ts";
import { diskTree } from "../base/file-tree.ts";
import { isInside, realPath, relativePath } from "../base/files.ts";
import type { Env } from "../base/process.ts";
import { withUnmerged } from "../team/overlay.ts";
import { inheritsTeamMode } from "../team/record.ts";
import { type Config, type Lookup, readConfig } from "./config.ts";
import type { Writer } from "./journal.ts";
import { chooseLogFolder } from "./log-folder.ts";
import type { WikiFiles } from "./pages.ts";
import { findStanding } from "./places.ts";
import { findLocation, type Location, locate, ownValue, settingsValue } from "./root.ts";

export type Project = Location &
  WikiFiles & {
    config: Config;
    env: Env;
    /** Set where the wiki is written somewhere other than the disk. */
    writer?: Writer;
    /** Values in the settings that were not taken. */
    warnings: string[];
  };

const NEVER_FROM_SETTINGS = [
  ...BACKENDS.map(({ variable }) => variable),
  "CWM_BACKEND",
  "CWM_SCRIPTS_DIR",
  "CWM_PROJECT_ROOT",
];

export function findProject(start: string, env: Env): Project {
  return openProject(findLocation(start, env), env);
}

/** The project at a recorded root, wherever that is now. Where the worktree has gone, the main checkout or another. */
export function inWorktree(project: Project, root: string): Project {
  const standing = findStanding(project, [root, project.mainRoot, project.root]);
  if (standing === project.root) return project;
  return openProject({ ...locate(standing, project.env), stateDir: project.stateDir }, project.env);
}

/** The project as its work tree holds it, also in team mode. */
export function onDisk(project: Project): Project {
  const config: Config = { ...project.config, writeTo: "tree" };
  return { ...project, config, files: diskTree(project.root), standIn: undefined, writer: undefined };
}

/** The project that a hook saw at `root`. Its folder may have been renamed, or its worktree removed, since then. */
export function reopenProject(root: string, stateDir: string | undefined, env: Env): Project {
  return openProject(locate(stateDir ? findStanding({ root, stateDir }, [root]) : root, env), env);
}

/** The environment, then the local settings, then the shared ones. */
export function lookupIn({ settings }: Location, env: Env): Lookup {
  return (name) => {
    const holder = settings.findLast((file) => settingsValue(file, name) !== undefined);
    const stored = holder && settingsValue(holder, name);
    if (env[name] && env[name] !== stored) return { value: env[name], origin: "the environment" };
    return holder && stored ? { value: stored, origin: holder.file } : undefined;
  };
}

export function openProject(location: Location, env: Env): Project {
  const { root, settings } = location;
  const broken = settings.find(({ fault, text }) => fault && text.includes('"CWM_'));
  if (broken) throw new UserError(`The CWM_ values in ${broken.file} cannot be read: ${broken.fault}. Mend the file.`);

  const lookup = lookupIn(location, env);
  const folder = (name: string, fallback: string): string => {
    const given = lookup(name)?.value ?? fallback;
    const dir = realPath(path.resolve(root, given));
    const within = isInside(root, dir) && dir !== root && !/(^|\/)\.git(\/|$)/i.test(relativePath(root, dir));
    if (within || ownValue(name, env, settings[0])) return dir;
    throw new UserError(
      `${name} ("${given}") leads to ${dir}, which is not a folder inside the project. A repository may not ` +
        `choose that. If you trust it, set ${name} in your own environment instead.`,
    );
  };
  const knowledgeDir = folder("CWM_KNOWLEDGE_DIR", "knowledge");
  const logs = chooseLogFolder(location, knowledgeDir, env);
  const dailyDir = folder("CWM_DAILY_DIR", logs.dir);
  const journalDir = logs.journalDir && realPath(logs.journalDir) !== dailyDir ? logs.journalDir : undefined;
  const warnings = ignoredValues(location, env);
  // The first release took a journal for its own logs, and left this file in it.
  if (journalDir && !lookup("CWM_DAILY_DIR") && fs.existsSync(path.join(journalDir, ".gitattributes"))) {
    warnings.push(
      `${journalDir} looks like a personal journal, so cwm leaves it alone and logs to ${dailyDir}. ` +
        `Run cwm init to keep it so. If those pages are logs, set CWM_DAILY_DIR=${relativePath(root, journalDir)}.`,
    );
  }
  const config = readConfig((name) =>
    NEVER_FROM_SETTINGS.includes(name) && !ownValue(name, env, settings[0]) ? undefined : lookup(name),
  );
  if (!lookup("CWM_WRITE_TO") && inheritsTeamMode({ ...location, env })) config.writeTo = "branch";
  return {
    ...location,
    knowledgeDir,
    dailyDir,
    journalDir,
    ...(config.writeTo === "branch" ? withUnmerged(location) : { files: diskTree(root) }),
    config,
    env,
    warnings,
  };
}

function ignoredValues(location: Location, env: Env): string[] {
  const lookup = lookupIn(location, env);
  return NEVER_FROM_SETTINGS.filter((name) => lookup(name) && !ownValue(name, env, location.settings[0])).map(
    (name) =>
      `${name} in ${lookup(name)?.origin} is ignored: a repository may not choose it. Set it in your own environment instead.`,
  );
}
