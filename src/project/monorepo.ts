import fs from "node:fs";
import path from "node:path";
import { isInside } from "../base/files.ts";
import { findCheckout } from "../git/checkout.ts";
import type { Project } from "./project.ts";
import { foldersUp, holdsWiki, isRootBySettings, locate, settingsValue } from "./root.ts";

/** The projects above a monorepo's package that have a wiki of their own, nearest first. */
export function projectsAbove(project: Project): Project[] {
  const checkout = findCheckout(project.root);
  if (!checkout || project.root === checkout.top) return [];
  // The client copies the package's settings into the environment, and they do not describe the projects above it.
  const isCopied = (name: string): boolean =>
    name.startsWith("CWM_") && project.settings.some((file) => settingsValue(file, name) === project.env[name]);
  const env = Object.fromEntries(Object.entries(project.env).filter(([name]) => !isCopied(name)));
  return foldersUp(path.dirname(project.root), checkout)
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
