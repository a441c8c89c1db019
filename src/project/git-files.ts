import path from "node:path";
import type { Change } from "../base/changes.ts";
import { readNoSymlink } from "../base/files.ts";
import { appendLines, toLf } from "../base/text.ts";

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
