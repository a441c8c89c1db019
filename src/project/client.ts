import fs from "node:fs";
import path from "node:path";
import { LOCAL_SETTINGS, readSettings, type Settings } from "../agents/claude/settings.ts";
import type { Client } from "../agents/model.ts";
import { makeFolder, realPath } from "../base/files.ts";
import { findCheckout } from "./checkout.ts";
import { git } from "./git.ts";
import type { Project } from "./project.ts";
import { ensureState, statePath } from "./state/store.ts";

/** How a client is run for this project: in the state, away from the project's settings, which may not be trusted. */
export function clientFor(project: Project, program: string): Client {
  const { root, env, config } = project;
  const dir = statePath(project, "model");
  ensureState(project);
  makeFolder(dir);
  // A session in a monorepo's package also gets the local settings at the top.
  const top = findCheckout(root)?.mainTop ?? project.mainRoot;
  const above = top === project.mainRoot ? [] : [readSettings(path.join(top, LOCAL_SETTINGS))];
  const settings = [...project.settings, ...above];
  const own = new Map<Settings, boolean>([[project.settings[0], false]]);
  const isOwn = (file: Settings): boolean => {
    if (!own.has(file)) own.set(file, isUncommitted(project, file));
    return own.get(file) === true;
  };
  return { program, dir, env, root, settings, isOwn, timeoutSeconds: config.modelTimeoutSeconds };
}

/** A repository can hold a file of local settings, or a link in its place. Where git cannot say, it is not trusted. */
function isUncommitted({ env }: Project, { file }: Settings): boolean {
  const real = realPath(file);
  const root = path.dirname(real);
  if (!fs.existsSync(real) || !findCheckout(root)) return true;
  return git({ root, env }, ["ls-files", "--", `:(icase,literal)${path.basename(real)}`]) === "";
}
