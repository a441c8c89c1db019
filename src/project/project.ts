import path from "node:path";
import { BACKENDS } from "../agents/table.ts";
import type { Change } from "../base/changes.ts";
import { UserError } from "../base/errors.ts";
import { isInside, realPath, relativePath } from "../base/files.ts";
import type { Env } from "../base/process.ts";
import type { Wiki } from "../wiki/layout.ts";
import { type Config, readConfig, type Variables } from "./config.ts";
import type { Writer } from "./journal.ts";
import { chooseLogFolder } from "./log-folder.ts";
import type { WikiFiles } from "./pages.ts";
import { findStanding } from "./places.ts";
import { type Location, locate, ownValue, settingsValue } from "./root.ts";

/** Where the wiki's changes go: into the work tree, or onto the user's branch. */
export type WikiStore = Writer & {
  name: "tree" | "branch";
  /** Takes in what git has done meanwhile. It may start git, so commands and the worker call it, and hooks do not. */
  catchUp(): void;
  isBehind(): boolean;
  /** Why a write would get in git's way just now. Ask under the lock, just before the write. */
  whyEntriesWait(): string | undefined;
  whyEditsWait(changes?: Pick<Change, "file">[]): string | undefined;
  /** The changes that make git ignore files of cwm's own in a folder. */
  ignore(dir: string, rules: string[]): Change[];
};

/** All that the settings say of a project. Its store adds the pages. */
export type Site = Location &
  Wiki & {
    config: Config;
    env: Env;
    /** Values in the settings that were not taken. */
    warnings: string[];
    /** Opens another worktree or project, with the store that its own settings choose. */
    open(location: Location, env: Env): Project;
  };

/** `readBy` is set for a wiki of CWM_EXTRA_WIKIS: it is the project whose sessions read it. */
export type Project = Site & WikiFiles & { store: WikiStore; readBy?: Project };

const NEVER_FROM_SETTINGS = [
  ...BACKENDS.map(({ variable }) => variable),
  "CWM_BACKEND",
  "CWM_SCRIPTS_DIR",
  "CWM_PROJECT_ROOT",
];

/** The project at a recorded root, wherever that is now. Where the worktree has gone, the main checkout or another. */
export function inWorktree(project: Project, root: string): Project {
  const standing = findStanding(project, [root, project.mainRoot, project.root]);
  if (standing === project.root) return project;
  return project.open({ ...locate(standing, project.env), stateDir: project.stateDir }, project.env);
}

/** The environment, then the local settings, then the shared ones. */
export function lookupIn({ settings }: Location, env: Env): Variables {
  return (name) => {
    const holder = settings.findLast((file) => settingsValue(file, name) !== undefined);
    const stored = holder && settingsValue(holder, name);
    if (env[name] && env[name] !== stored) return { value: env[name], origin: "the environment" };
    return holder && stored ? { value: stored, origin: holder.file } : undefined;
  };
}

export function readSite(location: Location, env: Env): Omit<Site, "open"> {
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
  const ignored = NEVER_FROM_SETTINGS.filter((name) => lookup(name) && !ownValue(name, env, settings[0]));
  const warnings = ignored.map(
    (name) =>
      `${name} in ${lookup(name)?.origin} is ignored: a repository may not choose it. Set it in your own environment instead.`,
  );
  const config = readConfig((name) => (ignored.includes(name) ? undefined : lookup(name)));
  return { ...location, knowledgeDir, dailyDir, journalDir, config, env, warnings };
}
