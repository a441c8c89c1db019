// The rules about size: articles that are too long or too short, and indexes that do not load whole.
import fs from "node:fs";
import path from "node:path";
import { MEMORY_INDEX, MEMORY_INDEX_CHARS, MEMORY_INDEX_LINES } from "../../../agents/claude/settings.ts";
import { WANTED_ARTICLE_CHARS } from "../../../learn/compile/request.ts";
import { describeMemory, isMemoryIndex, readMemoryPages } from "../../../recall/memory.ts";
import { measureIndex } from "../../../recall/start/preview.ts";
import { articleOf, parseArticle } from "../../../wiki/article.ts";
import { splitFrontmatter } from "../../../wiki/frontmatter.ts";
import type { Page } from "../../../wiki/layout.ts";
import { isExternal } from "../../../wiki/links.ts";
import { stripSources } from "../../../wiki/sources.ts";
import { type Fault, isCompiled, type LintInput } from "../rule.ts";

export function oversize({ articles, skipped }: LintInput): Fault[] {
  return [
    ...articles
      .filter(({ text }) => text.length > WANTED_ARTICLE_CHARS && stripSources(text).length > WANTED_ARTICLE_CHARS)
      .map(({ file }) => ({
        file,
        line: 1,
        message: `It has over ${WANTED_ARTICLE_CHARS} characters, so compile never sees it whole. Split it by topic.`,
      })),
    ...skipped
      .filter(({ tooLarge }) => tooLarge)
      .map(({ file, reason }) => ({ file, line: 1, message: `No command reads this page: ${reason}.` })),
  ];
}

const MIN_WORDS = 30;
/** Enough of an article to find that many words in. */
const SAMPLE_CHARS = 3000;
/** Chinese and Japanese have no spaces: two characters count as a word. */
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{1,2}|[\p{L}\p{N}]\S*/gu;

function isSparse(page: Page): boolean {
  if (isCompiled(page) || splitFrontmatter(page.text).body.length >= SAMPLE_CHARS) return false;
  const words = articleOf(page).blocks.flatMap((block) => block.words.match(WORD) ?? []);
  return words.length < MIN_WORDS;
}

export function sparse({ articles }: LintInput): Fault[] {
  return articles.filter(isSparse).map(({ file }) => ({
    file,
    line: 1,
    message: `It has under ${MIN_WORDS} words. Merge it into a related article, unless it is still growing.`,
  }));
}

export function indexOverLimit({ project }: LintInput): Fault[] {
  const index = measureIndex(project);
  if (!index || index.chars <= index.limit) return [];
  const { file, chars, limit, shownLines } = index;
  const message = `Sessions see none of the index from here on: it has ${chars} characters, and the limit is ${limit}. Move detail into articles.`;
  return [{ file, line: shownLines + 1, message }];
}

export function memoryIndex({ project }: LintInput): Fault[] {
  const read = readMemoryPages(project);
  const { dir, entries, index } = describeMemory(read);
  const page = read.pages.find(isMemoryIndex);
  const file = page?.file ?? path.join(dir, MEMORY_INDEX);
  const over = `Claude Code loads only the first ${MEMORY_INDEX_LINES} lines or ${MEMORY_INDEX_CHARS} characters, so nothing from here on. Merge or remove lines.`;
  return [
    ...(index.loadedLines < index.lines ? [{ file, line: index.loadedLines + 1, message: over }] : []),
    ...parseArticle(page?.text ?? "")
      .links.filter((link) => link.kind === "markdown" && !isExternal(link))
      .filter(({ target }) => !fs.existsSync(path.resolve(dir, target)))
      .map(({ line, target }) => ({ file, line, message: `The note ${target} does not exist. Remove its line.` })),
    ...entries
      .filter(({ indexed }) => !indexed)
      .map((note) => ({
        file: path.join(dir, note.file),
        line: 1,
        message: `${MEMORY_INDEX} does not list this note, so no session hears of it. Add a line there, or delete it.`,
      })),
  ];
}
