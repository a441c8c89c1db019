// The other projects of one repository.

import fs from "node:fs";
import path from "node:path";
import { isInside } from "../base/files.ts";
import type { Env } from "../base/process.ts";
import { findCheckout } from "../git/checkout.ts";
import type { Project } from "./project.ts";
import { foldersUp, holdsWiki, isRootBySettings, locate, settingsValue } from "./root.ts";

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
