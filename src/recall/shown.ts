// How the wiki's text and paths are shown to an agent, at the start and in a push.

import path from "node:path";
import { isInside, relativePath } from "../base/files.ts";
import { escapeTags } from "../base/template.ts";
import { stripControls } from "../base/text.ts";
import type { Project } from "../project/project.ts";
import { stripSources } from "../wiki/sources.ts";

export const FRAME = { open: "<cwm-notes>", close: "</cwm-notes>" };

/** Without table padding, source links or anything that could forge our frame. */
export function compact(text: string): string {
  const tidy = stripSources(text).replace(/^\|.*/gm, (row) => row.replace(/ {2,}/g, " ").replace(/-{4,}/g, "---"));
  return escapeTags(stripControls(tidy.replace(/(?<! ) +$/gm, "")));
}

/** Where an agent at `root` can read a page of `wiki`. With no page, the wiki's folder. */
export function agentPath(root: string, wiki: Project, page = ""): string {
  const own = path.join(wiki.knowledgeDir, page);
  const standIn = wiki.standIn?.(own);
  const isFar = standIn && !isInside(root, standIn);
  return escapeTags(stripControls((isFar ? standIn : relativePath(root, standIn ?? own)).replace(/[\n\t]/g, " ")));
}

/** A stale line is one line, and ends with the reason. Any other stays as it is. */
export function withStaleLabel(line: string, reason: string | undefined): string {
  return reason ? `${line.replace(/\s*\n\s*/g, " ")} (stale: ${escapeTags(reason)})` : line;
}
