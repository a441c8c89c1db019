// The main loop does not import the staleness check; it is handed in from here.
import path from "node:path";
import { relativePath } from "../base/files.ts";
import type { FindStale } from "../compile/request.ts";
import type { Project } from "../project/project.ts";
import type { Hit } from "../recall/search.ts";
import { isArticlePath } from "../wiki/layout.ts";

export async function loadFindStale(): Promise<(project: Project) => FindStale> {
  const { listStale } = await import("../stale/brief.ts");
  return (project) => (pages) => listStale(project, pages);
}

/** Logs are left alone: an entry tells of its own day. */
export async function markStale(project: Project, hits: Hit[]): Promise<Hit[]> {
  const { findGoneFiles } = await import("../stale/quick.ts");
  // For a file outside the wiki the path starts with a dot, as no article's does.
  const inWiki = (hit: Hit): string => relativePath(project.knowledgeDir, path.resolve(project.root, hit.path));
  const articles = hits.filter((hit) => isArticlePath(project, inWiki(hit)));
  const lines = articles.flatMap((hit) => hit.lines);
  const gone = findGoneFiles(
    project,
    lines.map(({ text }) => text),
  );
  for (const line of lines) line.stale = gone.get(line.text);
  return hits;
}
