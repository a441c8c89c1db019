import path from "node:path";
import { isInside, relativePath } from "../../base/files.ts";
import { gitLines } from "../../git/run.ts";
import type { Project } from "../../project/project.ts";
import type { Move } from "./request.ts";

/** cwm writes only the wiki and the logs, so it names each other tracked file that holds the article's old path. */
export function notesOnOutside(project: Project, { from, heading }: Move): string[] {
  const wanted = relativePath(path.dirname(project.knowledgeDir), from) + (heading ? "#" : "");
  const found = gitLines(project, ["grep", "-I", "-n", "-z", "-o", "-F", "--no-color", "-e", wanted]);
  return [...new Set(found)].flatMap((match) => {
    const [name = "", line] = match.split("\0");
    const isOurs = [project.knowledgeDir, project.dailyDir].some((dir) => isInside(dir, path.join(project.root, name)));
    return isOurs ? [] : `${name}:${line} names ${wanted}, and is outside the wiki. Check it by hand`;
  });
}
