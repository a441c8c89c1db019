// `cwm-state` in git's folder names the states of a repository's projects. Each line is a state's name, and then the
// project's path from the top: `shop-1a2b3c packages/shop`.

import fs from "node:fs";
import path from "node:path";
import { isInside, readIfThere, relativePath } from "../base/files.ts";
import { findCheckout, pathInGitFolder } from "./checkout.ts";

/** The file, and the project's path as its lines spell it. */
export type StateNote = { file: string; project: string };

const spell = (top: string, root: string): string => encodeURI(relativePath(top, root) || ".");

/** Undefined outside git, and where the repository is out of reach. */
export function stateNoteOf(root: string, checkout = findCheckout(root)): StateNote | undefined {
  if (!checkout || !fs.existsSync(checkout.commonDir)) return undefined;
  return { file: pathInGitFolder(checkout, "cwm-state"), project: spell(checkout.top, root) };
}

/** Oldest first. */
export function listNotedStates({ file, project }: StateNote): string[] {
  const lines = [...readIfThere(file).matchAll(/^([\w-]+) (\S+)$/gm)];
  return lines.filter((line) => line[2] === project).map(([, name = ""]) => name);
}

export function noteState(note: StateNote, name: string): void {
  try {
    if (!listNotedStates(note).includes(name)) fs.appendFileSync(note.file, `${name} ${note.project}\n`);
  } catch {
    // The git folder is read-only. The folder's own id still serves.
  }
}

/** Whether a main root is the same project of the same repository. In a bare one it lies inside git's folder. */
export function sharesNote(mainRoot: string, { file, project }: StateNote): boolean {
  const repository = path.dirname(file);
  if (isInside(repository, mainRoot)) return spell(repository, mainRoot) === project;
  const own = stateNoteOf(mainRoot);
  return own?.file === file && own.project === project;
}
