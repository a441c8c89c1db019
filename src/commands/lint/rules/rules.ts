// The rules that need no model and no look at the code. The longer ones have files of their own.

import fs from "node:fs";
import path from "node:path";
import { isMap, parseDocument } from "yaml";
import { MEMORY_INDEX, MEMORY_INDEX_CHARS, MEMORY_INDEX_LINES } from "../../../agents/claude/settings.ts";
import { isInside } from "../../../base/files.ts";
import { groupBy } from "../../../base/lists.ts";
import { clip, count, oneLine } from "../../../base/text.ts";
import { believedDate, daysSince } from "../../../base/time.ts";
import { WANTED_ARTICLE_CHARS } from "../../../learn/compile/request.ts";
import { describeMemory, isMemoryIndex, readMemoryPages } from "../../../recall/memory.ts";
import { readPushedSymptoms, STUBBORN_SESSIONS } from "../../../recall/push/given.ts";
import { measureIndex } from "../../../recall/start/preview.ts";
import { findSecrets } from "../../../redact/redact.ts";
import {
  articleOf,
  type Block,
  everyBlock,
  mayHoldConflict,
  parseArticle,
  statementsOf,
} from "../../../wiki/article.ts";
import { splitFrontmatter } from "../../../wiki/frontmatter.ts";
import { isIndex, type Page, type Skipped, type Wiki, whyNotPortable } from "../../../wiki/layout.ts";
import { isExternal } from "../../../wiki/links.ts";
import { type Entry, uncompiled } from "../../../wiki/log.ts";
import type { Link } from "../../../wiki/markdown.ts";
import { detailsOf } from "../../../wiki/notes.ts";
import { citesRetracted, findRetracted } from "../../../wiki/retraction.ts";
import { findSources, stripSources } from "../../../wiki/sources.ts";
import { type Fault, faultOf, faultOfEntry, faultsIn, type LintInput, type Severity } from "../findings.ts";
import { guard } from "./guards.ts";
import { nearDuplicate } from "./near-duplicate.ts";

/** With `--since`, only the rules that a change can answer for are run, so an old fault fails nobody's pull request. */
type Rule = [name: string, severity: Severity, check: (input: LintInput) => Fault[] | Promise<Fault[]>, "since"?];

export const RULES: Rule[] = [
  ["secret", "error", secret, "since"],
  ["conflict-marker", "error", conflictMarker, "since"],
  ["curated-marker", "error", curatedMarker, "since"],
  ["retracted", "error", retracted, "since"],
  ["broken-link", "error", brokenLink, "since"],
  ["retracted-source", "warning", retractedSource],
  ["index-over-limit", "warning", indexOverLimit, "since"],
  ["frontmatter", "warning", frontmatter, "since"],
  ["guard", "warning", guard, "since"],
  ["oversize", "warning", oversize, "since"],
  ["unreadable", "warning", unreadable],
  ["file-name", "warning", fileName, "since"],
  ["uncited", "warning", uncited],
  ["unconfirmed", "warning", unconfirmed],
  ["memory-index", "warning", memoryIndex],
  ["recurring", "notice", recurring],
  ["uncompiled", "notice", notCompiled],
  ["near-duplicate", "notice", nearDuplicate],
  ["orphan", "notice", orphan],
  ["sparse", "notice", sparse],
  ["missing-backlink", "notice", missingBacklink],
];

// What a file holds: its markers, its frontmatter and secrets, and whether it can be read.

function conflictMarker({ pages, logs }: LintInput): Fault[] {
  return [...pages, ...logs].flatMap(({ file, text }) => {
    const line = mayHoldConflict(text) ? (parseArticle(text).conflict ?? -1) + 1 : 0;
    return line > 0 ? { file, line, message: "A merge conflict starts here. Resolve it, and remove its markers." } : [];
  });
}

function curatedMarker({ articles }: LintInput): Fault[] {
  return articles.flatMap((page) => {
    const { fault } = articleOf(page).curated;
    if (!fault) return [];
    return { file: page.file, line: fault.line, message: `Compile cannot edit this article: ${fault.message}.` };
  });
}

/** The YAML library takes time that grows faster than its input. */
const MAX_YAML_CHARS = 20_000;
/** Lines of `key: plain words`, which is all that compile writes, need no parser. */
const PLAIN = /^title: \w[^:#\n]*\n(?:summary: \w[^:#\n]*\n)?$/;

function frontmatter({ pages }: LintInput): Fault[] {
  return pages.flatMap((page) => findYamlFault(page) ?? []);
}

function findYamlFault(page: Page): Fault | undefined {
  const { file, text } = page;
  const { yaml, bodyLine } = splitFrontmatter(text);
  if (yaml === undefined) {
    const open = /^\s*---[ \t]*\n(?:title|summary|description|tags|aliases):/i.test(text);
    return open ? faultOf(page, "The frontmatter is never closed. Add a line of --- after it.") : undefined;
  }
  if (PLAIN.test(yaml) || mayHoldConflict(yaml)) return undefined;
  if (yaml.length > MAX_YAML_CHARS) {
    return faultOf(page, `The frontmatter has over ${MAX_YAML_CHARS} characters. Move text into the body.`);
  }
  const { errors, contents } = parseDocument(yaml, { schema: "failsafe", prettyErrors: false });
  const [error] = errors;
  if (error) {
    const line = bodyLine - Math.max(1, yaml.slice(error.pos[0]).split("\n").length - 1);
    const cure = error.code === "DUPLICATE_KEY" ? "Keep one of the two." : "Put the value in double quotes.";
    return { file, line, message: `The frontmatter is not valid YAML (${error.message}). ${cure}` };
  }
  if (contents === null || isMap(contents)) return undefined;
  return faultOf(page, "The frontmatter is not a list of fields. Write each as key: value.");
}

/** The message never holds the value: reports end up in CI logs. */
async function secret({ pages, logs }: LintInput): Promise<Fault[]> {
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

function fileName({ articles }: LintInput): Fault[] {
  return articles.flatMap(({ file, path }) => {
    const reason = whyNotPortable(path);
    const message = `${reason}, so git cannot check the repository out there. Rename it with cwm mv.`;
    return reason ? { file, line: 1, message } : [];
  });
}

const unread = (page: Skipped): Fault => faultOf(page, `No command reads this page: ${page.reason}.`);

function unreadable({ skipped }: LintInput): Fault[] {
  return skipped.filter(({ tooLarge }) => !tooLarge).map(unread);
}

// Links: where they lead, and which pages have none.

const MAX_TARGET_CHARS = 200;

/** Compile starts an article with one line, and links it only where that helps. Sessions find it all the same. */
const hasSources = ({ text }: Page): boolean => findSources(text).length > 0;

/** Nothing outside the project is looked at, so such a link may well be sound. */
function leavesProject(wiki: Wiki, from: string, { kind, target }: Link): boolean {
  const file = path.join(path.dirname(from), target);
  return kind !== "wiki" && !isInside(wiki.root, file) && !isInside(wiki.knowledgeDir, file);
}

function brokenLink({ project, pages }: LintInput): Fault[] {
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

function orphan({ articles }: LintInput): Fault[] {
  const orphans = articles.filter((page) => page.from.size === 0 && articles.length > 1 && !hasSources(page));
  return orphans.map((page) => faultOf(page, "No page links here. Link it from a related article or the index."));
}

const MAX_NAMED = 3;

function missingBacklink({ articles }: LintInput): Fault[] {
  return articles.flatMap(({ file, from, to }) => {
    const unanswered = [...from].filter((page) => !to.has(page) && !isIndex(page) && !hasSources(page));
    const names = unanswered.map(({ path }) => path);
    if (names.length === 0) return [];
    const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : "";
    const message = `It is linked from ${names.slice(0, MAX_NAMED).join(", ")}${more}, but has no link back. Add one if it helps a reader.`;
    return { file, line: 1, message };
  });
}

// Size: articles that are too long or too short, and indexes that do not load whole.

function oversize({ articles, skipped }: LintInput): Fault[] {
  const isLong = ({ text }: Page): boolean =>
    text.length > WANTED_ARTICLE_CHARS && stripSources(text).length > WANTED_ARTICLE_CHARS;
  const message = `It has over ${WANTED_ARTICLE_CHARS} characters, so compile never sees it whole. Split it by topic.`;
  const long = articles.filter(isLong).map((page) => faultOf(page, message));
  return [...long, ...skipped.filter(({ tooLarge }) => tooLarge).map(unread)];
}

const MIN_WORDS = 30;
/** Enough of an article to find that many words in. */
const SAMPLE_CHARS = 3000;
/** Chinese and Japanese have no spaces: two characters count as a word. */
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{1,2}|[\p{L}\p{N}]\S*/gu;

function isSparse(page: Page): boolean {
  if (hasSources(page) || splitFrontmatter(page.text).body.length >= SAMPLE_CHARS) return false;
  const words = articleOf(page).blocks.flatMap((block) => block.words.match(WORD) ?? []);
  return words.length < MIN_WORDS;
}

function sparse({ articles }: LintInput): Fault[] {
  const message = `It has under ${MIN_WORDS} words. Merge it into a related article, unless it is still growing.`;
  return articles.filter(isSparse).map((page) => faultOf(page, message));
}

function indexOverLimit({ project }: LintInput): Fault[] {
  const index = measureIndex(project);
  if (!index || index.chars <= index.limit) return [];
  const { file, chars, limit, shownLines } = index;
  const message = `Sessions see none of the index from here on: it has ${chars} characters, and the limit is ${limit}. Move detail into articles.`;
  return [{ file, line: shownLines + 1, message }];
}

function memoryIndex({ project }: LintInput): Fault[] {
  const read = readMemoryPages(project);
  const { dir, entries, index } = describeMemory(read);
  const page = read.pages.find(isMemoryIndex);
  const file = page?.file ?? path.join(dir, MEMORY_INDEX);
  const unlisted = `${MEMORY_INDEX} does not list this note, so no session hears of it. Add a line there, or delete it.`;
  const over = `Claude Code loads only the first ${MEMORY_INDEX_LINES} lines or ${MEMORY_INDEX_CHARS} characters, so nothing from here on. Merge or remove lines.`;
  return [
    ...(index.loadedLines < index.lines ? [{ file, line: index.loadedLines + 1, message: over }] : []),
    ...parseArticle(page?.text ?? "")
      .links.filter((link) => link.kind === "markdown" && !isExternal(link))
      .filter(({ target }) => !fs.existsSync(path.resolve(dir, target)))
      .map(({ line, target }) => ({ file, line, message: `The note ${target} does not exist. Remove its line.` })),
    ...entries.filter(({ indexed }) => !indexed).map((note) => faultOf({ file: path.join(dir, note.file) }, unlisted)),
  ];
}

// Entries, and the lines that were compiled from them.

/** A merge can bring back what `forget` or `undo` removed. */
function retracted({ articles, entries, retractions }: LintInput): Fault[] {
  const message = "This line comes from an entry that was forgotten or rejected. Delete it, or run cwm compile.";
  const inArticles = articles
    .filter(({ text }) => citesRetracted(text, retractions))
    .flatMap((page) =>
      faultsIn(page, findRetracted(articleOf(page), retractions).removed, ({ heading }) => (heading ? [] : [message])),
    );
  const isBack = (id: string): string =>
    `Words that were forgotten in entry ${id} are back in its log. Run cwm compile to remove them.`;
  const inLogs = entries.filter(({ remnant }) => remnant).map((entry) => faultOfEntry(entry, isBack(entry.id)));
  return [...inArticles, ...inLogs];
}

/** Where a block has other words or sources too, only a person can tell what the retracted entry gave it. */
function retractedSource({ articles, retractions }: LintInput): Fault[] {
  const message = "This line cites an entry that was forgotten or rejected. Take out what came from it, and its link.";
  return articles
    .filter(({ text }) => citesRetracted(text, retractions))
    .flatMap((page) => faultsIn(page, findRetracted(articleOf(page), retractions).kept, () => [message]));
}

function uncited({ pages, entries }: LintInput): Fault[] {
  const cited = new Set(pages.flatMap((page) => articleOf(page).links.map(({ anchor }) => anchor)));
  const messageOn = ({ id }: Entry): string =>
    `Entry ${id} is marked used, but no article cites it. If a merge lost its lines, run cwm compile --again ${id}; if they were removed on purpose, run cwm forget ${id}.`;
  const lost = entries.filter(({ id, result }) => result === "used" && !cited.has(id));
  return lost.map((entry) => faultOfEntry(entry, messageOn(entry)));
}

function notCompiled({ entries }: LintInput): Fault[] {
  return [...groupBy(uncompiled(entries), ({ file }) => file)].map(([file, own]) => ({
    file,
    line: Math.min(...own.map(({ start }) => start)) + 1,
    message: `It has ${count(own.length, "entry", "entries")} not compiled. Run cwm compile, or cwm compile --mark-done to leave them be.`,
  }));
}

const MAX_PLANNED_DAYS = 30;

/** A block is as old as its newest source. One with no source has no known age. */
function unconfirmed({ articles }: LintInput): Fault[] {
  const now = new Date();
  const messagesOf = ({ labels, sources }: Block): string[] => {
    const dates = "planned" in labels ? sources.map(({ date }) => believedDate(date, now)) : [];
    const newest = dates.sort().at(-1);
    if (!newest || !(daysSince(newest, now) > MAX_PLANNED_DAYS)) return [];
    return [
      `This has been planned since ${newest}. If it is done, remove the label; if it was dropped, remove the line.`,
    ];
  };
  const withPlans = articles.filter(({ text }) => text.includes("(planned)"));
  return withPlans.flatMap((page) => faultsIn(page, everyBlock(articleOf(page)), messagesOf));
}

/** A line is pushed when its failure has already happened, so each push is one more time that it came back. */
function recurring({ project, pages }: LintInput): Fault[] {
  const pushesOf = readPushedSymptoms(project);
  const withSymptoms = pages.filter(({ text }) => text.includes("Symptom"));
  return withSymptoms.flatMap((page) =>
    faultsIn(page, statementsOf(articleOf(page)), ({ words }) => {
      const symptom = detailsOf(words).symptoms.find((each) => pushesOf(each) >= STUBBORN_SESSIONS);
      if (!symptom) return [];
      return [
        `\`${symptom}\` keeps coming back, although this line was pushed for it in ${pushesOf(symptom)} sessions. Remove the cause, or check the line's cure.`,
      ];
    }),
  );
}
