import { clip, oneLine } from "../../base/text.ts";
import type { Project } from "../../project/project.ts";
import type { Page } from "../../wiki/layout.ts";
import { stripSources } from "../../wiki/sources.ts";
import { findStale } from "./stale.ts";

const MAX_LINE_CHARS = 140;
const MAX_CAUSE_CHARS = 200;

/** One short string for each stale line, for a model: it sees no line numbers, so the line is quoted. */
export function listStale(project: Project, pages: Page[]): string[] {
  const { stale } = findStale(project, pages);
  return pages.flatMap((page) => {
    const own = stale.filter(({ file }) => file === page.file);
    const lines = page.text.split("\n");
    return [...new Set(own.map(({ line }) => line))].map((number) => {
      const causes = own
        .filter(({ line }) => line === number)
        .map(({ span, renamedTo }) => `\`${span}\` ${renamedTo ? `is now \`${renamedTo}\`` : "has gone"}`);
      const text = clip(oneLine(stripSources(lines[number - 1] ?? "")), MAX_LINE_CHARS);
      return `${page.path}: ${clip(causes.join(", "), MAX_CAUSE_CHARS)}, in: ${text}`;
    });
  });
}
