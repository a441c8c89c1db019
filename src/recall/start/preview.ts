// The start text for those who only look at it: the view, status, lint and doctor.

import { DEFAULT_HOST } from "../../agents/table.ts";
import { groupBy } from "../../base/lists.ts";
import { takeFitting } from "../../base/text.ts";
import { commandFor } from "../../project/command.ts";
import type { Project } from "../../project/project.ts";
import { withLookups } from "../lookup/lookup.ts";
import { readShownIndex } from "../lookup/overview.ts";
import { buildStart, indexLimit, type StartText } from "./start.ts";

/** `parts` says how much of the text each kind of section takes. */
export type Preview = Pick<StartText, "rules" | "articles"> & {
  text: string;
  limit: number;
  parts: { name: string; chars: number }[];
};

export function previewStart(project: Project): Preview {
  const limit = project.config.maxContextChars;
  const request = { dir: project.root, command: commandFor(project), room: limit, cap: DEFAULT_HOST.cap };
  const { parts, sections, rules, articles } = withLookups(project, (lookups) =>
    buildStart(lookups, { ...request, hooks: Infinity, withIndex: true }),
  );
  const byName = groupBy(sections, ({ kind }) => (kind === "names" || kind === "search" ? "articles" : kind));
  const sizes = [...byName].map(([name, own]) => ({
    name,
    chars: own.reduce((sum, { head, text }) => sum + head.length + text.length, 0),
  }));
  return { text: parts.join("\n"), limit, parts: sizes, rules, articles };
}

/** The index's size as a session is shown it, and how many of its lines that session gets. */
export function measureIndex(
  project: Project,
): { file: string; chars: number; limit: number; shownLines: number } | undefined {
  const page = readShownIndex(project);
  if (!page || "reason" in page) return undefined;
  const { file, text } = page;
  const limit = indexLimit(project.config, project.config.maxContextChars);
  return { file, chars: text.length, limit, shownLines: takeFitting(text.split("\n"), limit).length };
}
