// The rules about what a file holds: its markers, its frontmatter and secrets, and whether it can be read.
import fs from "node:fs";
import path from "node:path";
import { isMap, parseDocument } from "yaml";
import { MEMORY_INDEX, MEMORY_INDEX_CHARS, MEMORY_INDEX_LINES } from "../../../agents/claude/settings.ts";
import { isInside } from "../../../base/files.ts";
import { clip, oneLine } from "../../../base/text.ts";
import { WANTED_ARTICLE_CHARS } from "../../../learn/compile/request.ts";
import { describeMemory, isMemoryIndex, readMemoryPages } from "../../../recall/memory.ts";
import { measureIndex } from "../../../recall/start/preview.ts";
import { findSecrets } from "../../../redact/redact.ts";
import { articleOf, mayHoldConflict, parseArticle } from "../../../wiki/article.ts";
import { splitFrontmatter } from "../../../wiki/frontmatter.ts";
import { isIndex, type Page, type Wiki, whyNotPortable } from "../../../wiki/layout.ts";
import { isExternal } from "../../../wiki/links.ts";
import type { Link } from "../../../wiki/markdown.ts";
import { stripSources } from "../../../wiki/sources.ts";
import { type Fault, isCompiled, type LintInput } from "../findings.ts";

export function conflictMarker({ pages, logs }: LintInput): Fault[] {
  return [...pages, ...logs].flatMap(({ file, text }) => {
    const line = mayHoldConflict(text) ? (parseArticle(text).conflict ?? -1) + 1 : 0;
    return line > 0 ? { file, line, message: "A merge conflict starts here. Resolve it, and remove its markers." } : [];
  });
}

export function curatedMarker({ articles }: LintInput): Fault[] {
  return articles.flatMap((page) => {
    const { fault } = articleOf(page).curated;
    return fault
      ? { file: page.file, line: fault.line, message: `Compile cannot edit this article: ${fault.message}.` }
      : [];
  });
}

/** The YAML library takes time that grows faster than its input. */
const MAX_YAML_CHARS = 20_000;
/** Lines of `key: plain words`, which is all that compile writes, need no parser. */
const PLAIN = /^title: \w[^:#\n]*\n(?:summary: \w[^:#\n]*\n)?$/;

function faultOf(text: string): { line: number; message: string } | undefined {
  const { yaml, bodyLine } = splitFrontmatter(text);
  if (yaml === undefined) {
    const open = /^\s*---[ \t]*\n(?:title|summary|description|tags|aliases):/i.test(text);
    return open ? { line: 1, message: "The frontmatter is never closed. Add a line of --- after it." } : undefined;
  }
  if (PLAIN.test(yaml) || mayHoldConflict(yaml)) return undefined;
  if (yaml.length > MAX_YAML_CHARS) {
    return { line: 1, message: `The frontmatter has over ${MAX_YAML_CHARS} characters. Move text into the body.` };
  }
  const { errors, contents } = parseDocument(yaml, { schema: "failsafe", prettyErrors: false });
  const [error] = errors;
  if (error) {
    const line = bodyLine - Math.max(1, yaml.slice(error.pos[0]).split("\n").length - 1);
    const cure = error.code === "DUPLICATE_KEY" ? "Keep one of the two." : "Put the value in double quotes.";
    return { line, message: `The frontmatter is not valid YAML (${error.message}). ${cure}` };
  }
  if (contents === null || isMap(contents)) return undefined;
  return { line: 1, message: "The frontmatter is not a list of fields. Write each as key: value." };
}

export function frontmatter({ pages }: LintInput): Fault[] {
  return pages.flatMap(({ file, text }) => {
    const fault = faultOf(text);
    return fault ? { file, ...fault } : [];
  });
}

/** The message never holds the value: reports end up in CI logs. */
export async function secret({ pages, logs }: LintInput): Promise<Fault[]> {
  const files = [...pages, ...logs];
  const found = await findSecrets(files.map(({ text }) => text));
  return files.flatMap(({ file, text }, index) => {
    let line = 1;
    let from = 0;
    return (found[index] ?? []).map(({ start, kind }) => {
      line += text.slice(from, start).split("\n").length - 1;
      from = start;
      const message = `This looks like a secret (${kind}). Rotate it and remove it; if it is an example, write <value> instead.`;
      return { file, line, message };
    });
  });
}

export function fileName({ articles }: LintInput): Fault[] {
  return articles.flatMap(({ file, path }) => {
    const reason = whyNotPortable(path);
    const message = `${reason}, so git cannot check the repository out there. Rename it with cwm mv.`;
    return reason ? { file, line: 1, message } : [];
  });
}

export function unreadable({ skipped }: LintInput): Fault[] {
  return skipped
    .filter(({ tooLarge }) => !tooLarge)
    .map(({ file, reason }) => ({ file, line: 1, message: `No command reads this page: ${reason}.` }));
}

// The rules about links: where they lead, and which pages have none.

const MAX_TARGET_CHARS = 200;

/** Nothing outside the project is looked at, so such a link may well be sound. */
function leavesProject(wiki: Wiki, from: string, { kind, target }: Link): boolean {
  const file = path.join(path.dirname(from), target);
  return kind !== "wiki" && !isInside(wiki.root, file) && !isInside(wiki.knowledgeDir, file);
}

export function brokenLink({ project, pages }: LintInput): Fault[] {
  return pages.flatMap(({ file, broken }) =>
    broken
      .filter((link) => !leavesProject(project, file, link))
      .map(({ kind, target, line }) => {
        const name = clip(oneLine(target), MAX_TARGET_CHARS);
        const message =
          kind === "image"
            ? `The image ${name} does not exist. Correct the path, or add the file.`
            : `${kind === "wiki" ? `[[${name}]]` : name} leads nowhere. Correct the link, or add what it names.`;
        return { file, line, message, target };
      }),
  );
}

export function orphan({ articles }: LintInput): Fault[] {
  return articles
    .filter((page) => page.from.size === 0 && articles.length > 1 && !isCompiled(page))
    .map(({ file }) => ({
      file,
      line: 1,
      message: "No page links here. Link it from a related article or the index.",
    }));
}

const MAX_NAMED = 3;

export function missingBacklink({ articles }: LintInput): Fault[] {
  return articles.flatMap(({ file, from, to }) => {
    const names = [...from]
      .filter((page) => !to.has(page) && !isIndex(page) && !isCompiled(page))
      .map(({ path }) => path);
    if (names.length === 0) return [];
    const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : "";
    const message = `It is linked from ${names.slice(0, MAX_NAMED).join(", ")}${more}, but has no link back. Add one if it helps a reader.`;
    return { file, line: 1, message };
  });
}

// The rules about size: articles that are too long or too short, and indexes that do not load whole.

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
