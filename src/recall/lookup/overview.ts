// All that the start text needs but the articles' own text.
import path from "node:path";
import templateEn from "../../../templates/en/index.md?raw";
import templateRu from "../../../templates/ru/index.md?raw";
import { lettersOf } from "../../base/text.ts";
import { withoutRetracted } from "../../project/articles.ts";
import { readIndex } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { articleOf } from "../../wiki/article.ts";
import { findEmptied } from "../../wiki/article-edit.ts";
import type { Page, Skipped } from "../../wiki/layout.ts";
import { createResolver } from "../../wiki/links.ts";
import { compact } from "../shown.ts";
import { type Card, whyNotGiven } from "./digest.ts";
import type { Recent } from "./notes.ts";

/** `name` has neither its folder nor `.md`. `linkedAt` is the first line of the index that links it. */
export type Listed = Pick<Card, "path" | "about" | "chars" | "worth"> & {
  folder: string;
  name: string;
  place: number;
  linkedAt?: number;
};

export type Overview = Recent & {
  index?: Pick<Page, "path" | "text">;
  /** The most useful first. */
  articles: Listed[];
  /** The pages that cannot be given. */
  skipped: Skipped[];
};

export function overviewOf(
  project: Project,
  read: Page | Skipped | undefined,
  cards: Card[],
): Pick<Overview, "index" | "articles"> {
  const index = read && "text" in read ? read : undefined;
  const linked = index && findLinked(project, index, cards);
  const articles = cards.map(({ path: page, about, chars, worth }, place) => {
    const [folder, name] = [`${path.posix.dirname(page)}/`, path.posix.basename(page, ".md")];
    return { path: page, folder, name, place, about, chars, worth, linkedAt: linked?.get(page) };
  });
  return {
    index: index && { path: index.path, text: index.text },
    articles: articles.sort((a, b) => b.worth - a.worth),
  };
}

function findLinked(project: Project, index: Page, cards: Card[]): Map<string, number> {
  const paths = new Map(cards.map((card) => [path.join(project.knowledgeDir, card.path), card.path]));
  const resolve = createResolver(project, [...paths.keys()], () => false);
  const links = articleOf(index).links.toReversed();
  return new Map(links.map((link) => [paths.get(resolve(index.file, link) ?? "") ?? "", link.line]));
}

// The index as a session is shown it.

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
