import path from "node:path";
import type { Change } from "../base/changes.ts";
import { readNoSymlink, relativePath } from "../base/files.ts";
import { appendLines, toLf } from "../base/text.ts";
import { excludeFile, findCheckout } from "../git/checkout.ts";
import type { Project } from "./project.ts";

/** The change that makes a `.gitignore` or `.gitattributes` in `dir` hold the given lines. */
export function withRules(dir: string, name: string, rules: string[]): Change {
  const file = path.join(dir, name);
  const before = readNoSymlink(file);
  const present = toLf(before ?? "")
    .split("\n")
    .map((line) => line.trim());
  const missing = rules.filter((rule) => !present.includes(rule));
  return { file, before, after: appendLines(before ?? "", missing) };
}

export const LOG_IGNORES = ["*.raw.md"];
export const WIKI_IGNORES = ["/_pending/", "/compile-errors.log"];

/** Makes git ignore files of ours in `dir`. Team mode does so outside the work tree. */
export function changesToIgnore(project: Project, dir: string, rules: string[]): Change[] {
  const checkout = project.config.writeTo === "branch" ? findCheckout(project.root) : undefined;
  if (!checkout) return [withRules(dir, ".gitignore", rules)];
  const fromTop = rules.map((rule) => `/${path.posix.join(relativePath(checkout.top, dir), rule)}`);
  const exclude = excludeFile(checkout);
  return [withRules(path.dirname(exclude), path.basename(exclude), fromTop)];
}
