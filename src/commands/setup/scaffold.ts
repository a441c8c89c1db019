// The files that a project starts with. One that exists is never overwritten.
import fs from "node:fs";
import path from "node:path";
import indexEn from "../../../templates/en/index.md?raw";
import examplesEn from "../../../templates/en/memory-examples?folder";
import indexRu from "../../../templates/ru/index.md?raw";
import examplesRu from "../../../templates/ru/memory-examples?folder";
import type { Change } from "../../base/changes.ts";
import { isInside, realPath } from "../../base/files.ts";
import { LOG_IGNORES, WIKI_IGNORES, withRules } from "../../project/git-files.ts";
import { readIndex } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";

export const EXAMPLES_DIR = path.join(".claude", "memory-examples");

const INDEXES = { en: indexEn, ru: indexRu };
const EXAMPLES = { en: examplesEn, ru: examplesRu };

/** The examples are of Claude Code's auto-memory. */
export function scaffoldChanges(project: Project, withExamples: boolean): Change[] {
  const { knowledgeDir, dailyDir } = project;
  const create = (file: string, after: string): Change[] =>
    fs.lstatSync(file, { throwIfNoEntry: false }) ? [] : [{ file, before: null, after }];
  const ignores =
    dailyDir === knowledgeDir
      ? [withRules(knowledgeDir, ".gitignore", [...WIKI_IGNORES, ...LOG_IGNORES])]
      : [withRules(knowledgeDir, ".gitignore", WIKI_IGNORES), withRules(dailyDir, ".gitignore", LOG_IGNORES)];
  const examples = realPath(path.join(project.root, EXAMPLES_DIR));
  return [
    ...(readIndex(project) ? [] : create(path.join(knowledgeDir, "index.md"), INDEXES[project.config.language])),
    ...Object.entries(
      withExamples && isInside(project.root, examples) ? EXAMPLES[project.config.language] : {},
    ).flatMap(([name, text]) => create(path.join(examples, name), text)),
    ...ignores,
    withRules(dailyDir, ".gitattributes", [
      dailyDir === knowledgeDir ? "/????-??-??*.md merge=union" : "*.md merge=union",
    ]),
  ];
}
