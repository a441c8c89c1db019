// The index as a session is shown it.

import templateEn from "../../../templates/en/index.md?raw";
import templateRu from "../../../templates/ru/index.md?raw";
import { lettersOf } from "../../base/text.ts";
import { withoutRetracted } from "../../project/articles.ts";
import { readIndex } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { articleOf } from "../../wiki/article.ts";
import { findEmptied } from "../../wiki/article-edit.ts";
import type { Page, Skipped } from "../../wiki/layout.ts";
import { compact } from "../shown.ts";
import { whyNotGiven } from "./digest.ts";

const QUESTIONS = new Set(`${templateEn}${templateRu}`.match(/<!--[^>]*-->/g)?.map(lettersOf));

/** What is left out is blank, so line numbers stay true. The text is empty where nobody has filled the template in. */
export function readShownIndex(project: Project): Page | Skipped | undefined {
  const read = readIndex(project);
  if (!read || "reason" in read) return read;
  const [page = { ...read, text: "" }] = withoutRetracted(project, [read]);
  const reason = whyNotGiven(page);
  return reason ? { file: page.file, reason } : { ...page, text: compact(withoutQuestions(page)) };
}

function withoutQuestions(page: Page): string {
  const article = articleOf(page);
  const questions = article.blocks.filter(({ kind, text }) => kind === "html" && QUESTIONS.has(lettersOf(text)));
  if (questions.length === 0) return page.text;
  if (article.blocks.every((block) => block.heading || questions.includes(block))) return "";
  const lines = [...article.lines];
  for (const { start, end } of [...questions, ...findEmptied(article, questions, () => true)])
    lines.fill("", start, end);
  return lines.join("\n");
}
