// The start text for those who only look at it: the view, lint and doctor.

import { DEFAULT_HOST } from "../../agents/table.ts";
import { takeFitting } from "../../base/text.ts";
import { commandFor } from "../../project/command.ts";
import type { Project } from "../../project/project.ts";
import { readShownIndex } from "../lookup/index-page.ts";
import { withLookups } from "../lookup/lookup.ts";
import { indexLimit } from "./index-section.ts";
import { type Section, sizeOf } from "./parts.ts";
import { buildStart } from "./start.ts";

/** `parts` says how much of the text each kind of section takes. */
export type Preview = { text: string; limit: number; parts: { name: Section["name"]; chars: number }[] };

export function previewStart(project: Project): Preview {
  const limit = project.config.maxContextChars;
  const request = { dir: project.root, command: commandFor(project), room: limit, cap: DEFAULT_HOST.cap };
  const { parts, sections } = withLookups(project, (lookups) =>
    buildStart(lookups, { ...request, hooks: Infinity, withIndex: true }),
  );
  const charsOf = (name: string): number =>
    sections.reduce((sum, each) => sum + (each.name === name ? sizeOf(each) : 0), 0);
  const names = [...new Set(sections.map(({ name }) => name))];
  return { text: parts.join("\n"), limit, parts: names.map((name) => ({ name, chars: charsOf(name) })) };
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
