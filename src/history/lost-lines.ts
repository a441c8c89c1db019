// Compiled lines that a reset or a checkout took, while their entries stayed marked.

import path from "node:path";
import { groupBy } from "../base/lists.ts";
import { gitLines } from "../git/run.ts";
import { readDays } from "../project/logs.ts";
import type { Project } from "../project/project.ts";
import { readUncommitted, type Uncommitted } from "./uncommitted.ts";
import { findStashed } from "./work-tree-store.ts";

/** Those of this worktree. It starts git only where a line is missing. One that was ever committed is a person's to delete. */
export function findLostLines(project: Project): Uncommitted[] {
  const missing = [...groupBy(readUncommitted(project), ({ file }) => file)].flatMap(([file, lines]) => {
    const text = project.files.read(file)?.toString() ?? "";
    return lines.filter(({ id }) => !text.includes(id));
  });
  if (missing.length === 0) return [];
  const entries = readDays(
    project,
    missing.map(({ date }) => date),
  );
  const marked = missing.filter(({ id }) =>
    entries.some((entry) => entry.id === id && entry.result === "used" && entry.withdrawn.length === 0),
  );
  const wasCommitted = ({ id, file }: Uncommitted): boolean =>
    gitLines(project, ["--literal-pathspecs", "log", "-1", "--format=%H", "--all", `-S${id}`, "--", file]).length > 0;
  const isStashed = ({ file }: Uncommitted): boolean =>
    findStashed(project, [path.join(project.root, file)]) !== undefined;
  return marked.filter((line) => !wasCommitted(line) && !isStashed(line));
}
