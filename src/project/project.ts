import fs from "node:fs";
import path from "node:path";
import { UserError } from "../base/errors.ts";
import { isInside, realPath, relativePath } from "../base/files.ts";
import type { Env } from "../base/process.ts";
import type { Wiki } from "../wiki/layout.ts";
import { type Config, type Lookup, readConfig } from "./config.ts";
import { findLocation, type Location, locate, ownValue, settingsValue } from "./root.ts";

export type Project = Location &
  Wiki & {
    config: Config;
    /** The name or path of the client's program. */
    claudeBin: string;
    env: Env;
    /** Values in the settings that were not taken. */
    warnings: string[];
  };

const NEVER_FROM_SETTINGS = ["CWM_CLAUDE_BIN", "CWM_SCRIPTS_DIR", "CWM_PROJECT_ROOT"];

export function findProject(start: string, env: Env): Project {
  return openProject(findLocation(start, env), env);
}

/** The project as one of its worktrees sees it; where that worktree has gone, the main checkout. */
export function inWorktree(project: Project, root: string): Project {
  const standing = [root, project.mainRoot, project.root].find((dir) => {
    const location = fs.existsSync(dir) && locate(dir, project.env);
    return location && location.mainRoot === project.mainRoot && !fs.existsSync(path.join(dir, "objects", "pack"));
  });
  if (!standing) throw new UserError(`${project.mainRoot} is gone. Its work stays queued until it is back.`);
  if (standing === project.root) return project;
  return openProject({ ...locate(standing, project.env), stateDir: project.stateDir }, project.env);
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
  const nested = path.join(knowledgeDir, "daily");
  const dailyDir = folder(
    "CWM_DAILY_DIR",
    !fs.existsSync(path.join(root, "daily")) && fs.existsSync(nested) ? nested : "daily",
  );
  const warnings = NEVER_FROM_SETTINGS.filter((name) => lookup(name) && !ownValue(name, env, settings[0])).map(
    (name) =>
      `${name} in ${lookup(name)?.origin} is ignored: a repository may not choose it. Set it in your own environment instead.`,
  );
  const bin = ownValue("CWM_CLAUDE_BIN", env, settings[0]) ?? "claude";
  const claudeBin = path.basename(bin) === bin ? bin : path.resolve(root, bin);
  return { ...location, knowledgeDir, dailyDir, config: readConfig(lookup), claudeBin, env, warnings };
}
