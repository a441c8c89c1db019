import path from "node:path";
import { isInside, relativePath } from "../../base/files.ts";
import { findInTracked } from "../../git/work-tree.ts";
import type { Project } from "../../project/project.ts";
import type { Move } from "./request.ts";

/** cwm writes only the wiki and the logs, so it names each other tracked file that holds the article's old path. */
export function notesOnOutside(project: Project, { from, heading }: Move): string[] {
  const wanted = relativePath(path.dirname(project.knowledgeDir), from) + (heading ? "#" : "");
  const isOurs = (file: string): boolean =>
    [project.knowledgeDir, project.dailyDir].some((dir) => isInside(dir, path.join(project.root, file)));
  return findInTracked(project, wanted)
    .filter(({ file }) => !isOurs(file))
    .map(({ file, line }) => `${file}:${line} names ${wanted}, and is outside the wiki. Check it by hand`);
}
