// The part of the check that search can afford. It reads no code and little history, so it knows only of files.
import fs from "node:fs";
import path from "node:path";
import { git } from "../../project/git.ts";
import type { Project } from "../../project/project.ts";
import { citationsIn } from "./citations.ts";
import { settingOf, tellsOfPast } from "./tense.ts";

const RECENT_COMMITS = 300;

/** For each line that cites a file by its path from the root, where git has lately lost that file: a short remark. */
export function findGoneFiles(project: Project, lines: string[]): Map<string, string> {
  const absent = lines.flatMap((line) =>
    line
      .split("`")
      .slice(1, -1)
      .filter((span) => span.includes("/") && !tellsOfPast(settingOf(line, span, 0)))
      .flatMap(citationsIn)
      .filter(({ kind, key }) => kind === "path" && !key.includes("..") && !fs.existsSync(path.join(project.root, key)))
      .map(({ key }) => ({ line, file: key })),
  );
  if (absent.length === 0) return new Map();
  const specs = new Set(absent.map(({ file }) => `:(literal)${file}`));
  const options = ["--no-renames", "--relative", "--diff-filter=D", "--name-only", "HEAD", "--", ...specs];
  const uncommitted = git(project, ["diff-index", ...options]);
  if (uncommitted === undefined) return new Map();
  const recent = ["--no-follow", "--format=", "--ignore-missing", `^HEAD~${RECENT_COMMITS}`];
  const gone = new Set(`${uncommitted}${git(project, ["log", ...recent, ...options]) ?? ""}`.split("\n"));
  return new Map(
    absent.filter(({ file }) => gone.has(file)).map(({ line, file }) => [line, `${file} was deleted or renamed`]),
  );
}
