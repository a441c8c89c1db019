// A plan's edits, made in the articles' texts.

import path from "node:path";
import type { Change } from "../../base/changes.ts";
import { isInside, relativePath } from "../../base/files.ts";
import { oneLine, toLf } from "../../base/text.ts";
import { exactOf, readForEdit, toArticlePath, type WikiFiles } from "../../project/pages.ts";
import { missingFrom, namesIn } from "../../text/identifiers.ts";
import { overlap } from "../../text/negation.ts";
import { type Block, parseArticle } from "../../wiki/article.ts";
import { checkMarkers, newArticle, setSummary } from "../../wiki/article-edit.ts";
import { dropNewGuards } from "../../wiki/guards.ts";
import { findPage, type Page, type Wiki, whyNotPortable } from "../../wiki/layout.ts";
import {
  applyAdd,
  applyDoubt,
  applyRename,
  applyReplace,
  applyRetire,
  applySymptoms,
  EditFault,
  namePattern,
  type Sourcing,
} from "../../wiki/line-edits.ts";
import { isExternal, type Resolver } from "../../wiki/links.ts";
import type { Link } from "../../wiki/markdown.ts";
import { detailsOf, escapeMarks } from "../../wiki/notes.ts";
import { AMENDED, findSources, hrefTo, type Labels, sourceOf, stripLabels, stripSources } from "../../wiki/sources.ts";
import { stripAges } from "./line-dates.ts";
import type { BatchNote, Edit } from "./plan.ts";

// Which articles the edits go to, and in what order.

export type FileEdit = Exclude<Edit, { op: "skip" }>;
/** An edit, the path that it goes to, and the change to that article that it adds to. */
export type Target = { edit: FileEdit; path: string; change: Change };

/** A plan may add to an article before it creates it, or add a line that it removes elsewhere. A rename reaches all. */
const ORDER = { create: 0, describe: 1, replace: 1, doubt: 1, symptom: 1, retire: 1, add: 2, rename: 3 };

/** `refused` are the paths outside the articles. */
export function findTargets(wiki: WikiFiles, pages: Page[], edits: Edit[]): { targets: Target[]; refused: string[] } {
  const ordered = edits.filter((edit) => edit.op !== "skip").sort((a, b) => ORDER[a.op] - ORDER[b.op]);
  const wanted = ordered.flatMap((edit) => pathsOf(edit, pages, edits).map((given) => ({ edit, given })));
  const targets: Target[] = [];
  const refused: string[] = [];
  for (const { edit, given } of wanted) {
    const relative = toArticlePath(wiki, findPage(pages, given)?.path ?? given);
    if (!relative) {
      refused.push(given);
      continue;
    }
    const page = findPage(pages, relative);
    const earlier = page ? targets.find((each) => each.path === page.path) : findPage(targets, relative);
    targets.push({ edit, path: page?.path ?? relative, change: earlier?.change ?? openChange(wiki, page, relative) });
  }
  return { targets, refused };
}

/** A rename goes to every article that has the name, or that the plan adds to. */
export function pathsOf(edit: FileEdit, pages: Page[], edits: Edit[]): string[] {
  if (edit.op !== "rename") return [edit.path];
  const holders = pages.filter(({ text }) => edit.from && text.search(namePattern(edit.from)) >= 0);
  return [...new Set([...holders, ...edits.filter((other) => other.op === "add")].map((each) => each.path))];
}

function openChange(wiki: WikiFiles, page: Page | undefined, relative: string): Change {
  const file = page?.file ?? path.join(wiki.knowledgeDir, relative);
  const before = page ? exactOf(page) : readForEdit(wiki, file);
  checkMarkers(file, parseArticle(before ?? ""));
  return { file, before, after: before };
}

// One edit, made in one article.

/** `notes` are all those of the batch. `isPlaced` says whether an earlier edit has put a note's words into a line. */
export type Editing = {
  wiki: Wiki;
  notes: BatchNote[];
  resolve: Resolver;
  isPlaced: (note: BatchNote) => boolean;
  wasCompiled: (block: Block) => boolean;
};

export function applyEdit(editing: Editing, { file, after: text }: Change, edit: FileEdit, cited: BatchNote[]): string {
  const { wiki, resolve, wasCompiled } = editing;
  // Only code may say that a line is a rule, is doubted, is from a branch, or has a guard.
  const unguarded = (given: string): string => dropNewGuards(stripAges(given), edit.op === "replace" ? edit.old : "");
  const words = (given: string): string =>
    checkWords(wiki, stripLabels(unguarded(given), ["rule", "doubted", "unmerged", "corrected"]), file, resolve);
  const line = (given: string): string => {
    if (!oneLine(given)) throw new EditFault("a title, summary, heading or reason is empty");
    return escapeMarks(oneLine(words(given)));
  };
  if (edit.op === "create") {
    if (text !== null) throw new EditFault("that article exists. Add to it");
    const reason = whyNotPortable(relativePath(wiki.knowledgeDir, file));
    if (reason) throw new EditFault(`${reason}. Choose another name`);
    return newArticle(line(edit.title), line(edit.summary));
  }
  if (text === null) throw new EditFault("there is no such article. Create it first");
  const article = parseArticle(text);
  const citation = citationOf(wiki, cited, file);
  const bare = { citation: { labels: {}, sources: citation.sources }, wasCompiled };
  const old = "old" in edit ? stripAges(edit.old).replace(/ \(rule\)\s*$/, "") : "";
  switch (edit.op) {
    case "describe":
      return setSummary(text, line(edit.summary));
    case "add":
      return applyAdd(article, line(edit.heading.replace(/^\s*#+\s/, "")), words(edit.text), citation);
    case "replace": {
      // A note may correct many lines, and they are not all about its files.
      const kept = cited.every(editing.isPlaced) ? undefined : citation.kept;
      return applyReplace(article, { old, text: words(edit.text), citation: { ...citation, kept }, wasCompiled });
    }
    case "doubt":
      return applyDoubt(article, old, line(edit.reason), cited.length > 0 ? { citation, wasCompiled } : undefined);
    case "symptom":
      return applySymptoms(article, old, { citation, wasCompiled });
    case "retire":
      return applyRetire(article, old);
    case "rename":
      checkRename(edit.from, edit.to, cited);
      return applyRename(article, edit.from, edit.to, bare);
  }
}

function checkRename(from: string, to: string, cited: BatchNote[]): void {
  const said = cited.flatMap(({ status, text }) => (status === "planned" ? [] : text)).join("\n");
  // A note may leave out the folder in which a file stays.
  const folder = from.slice(0, from.lastIndexOf("/") + 1);
  const names = [from, to].map((name) => name.slice(to.startsWith(folder) ? folder.length : 0) || name);
  if (missingFrom(said, names).length === 0) return;
  throw new EditFault(`no confirmed note of this edit has both \`${from}\` and \`${to}\`. Use \`replace\` or \`add\``);
}

// What code adds to a block from the notes that it is drawn from.

function citationOf(wiki: Wiki, notes: BatchNote[], file: string): Sourcing {
  const details = notes.map(({ text }) => detailsOf(text));
  const kept = {
    symptoms: [...new Set(details.flatMap(({ symptoms }) => symptoms))],
    files: [...new Set(details.flatMap(({ files }) => files))],
    guards: details.flatMap(({ guards }) => guards),
    origins: [...new Set(notes.flatMap((note) => originOf(wiki, note, file) ?? []))],
  };
  return { labels: labelsOf(notes), sources: notes.map(({ entry }) => sourceOf(entry, file)), kept };
}

function labelsOf(notes: BatchNote[]): Labels {
  const status = notes.find((note) => note.status !== "confirmed")?.status;
  const isRule = notes.length > 0 && notes.every(({ kind }) => kind === "rule");
  return { ...(status && { [status]: "" }), ...(isRule && { rule: "" }) };
}

function originOf({ root }: Wiki, { entry }: BatchNote, file: string): string | undefined {
  const { session, commit, document } = entry.meta ?? {};
  if (session === "git" && commit) return `commit ${commit}`;
  if (session !== "document" || !document) return undefined;
  return `[${document.replace(/[[\]]/g, "\\$&")}](${hrefTo(file, path.join(root, document))})`;
}

// What a model's text may hold before it goes into an article.

const MAX_CROSS_LINK_CHARS = 300;
const MIN_LINK_SHARE = 0.5;
const POINTING_WORDS = /\b(?:see|related|details|about|more|covers)\b|см\.|смотри\S*|также|подробн\S*|связан\S*/gi;
/** These make a statement of what would be a list of topics. */
const STATES = /\b(?:must|never|always|not|should)\b|(?:^|\s)(?:не|нельзя|всегда|никогда|долж\S+)\s/i;

/** The text with its links made relative Markdown links that resolve. */
function checkWords(wiki: Wiki, given: string, file: string, resolve: Resolver): string {
  if (/<!--\s*(?:cwm|curated)/i.test(given))
    throw new EditFault("the text may not hold a curated marker or a cwm mark");
  let text = escapeMarks(stripSources(toLf(given))).replaceAll(AMENDED, "amended");
  if (findSources(text).length > 0) throw new EditFault("leave sources out: code adds them");
  const outside = text.replace(/(`+)[^`]*\1/g, "");
  // An image is fetched by whoever views the page, which would tell a stranger what its address holds.
  if (/!\[|<(?:img|script|iframe|picture|video|style)\b/i.test(outside))
    throw new EditFault("the text may not hold an image or active HTML");
  for (const link of parseArticle(text).links.filter((each) => !isExternal(each))) {
    const target = resolve(file, link) ?? resolve(file, { ...link, kind: "wiki" });
    if (!target) throw new EditFault(`the link to "${link.target}" leads nowhere`);
    const isRight = !link.target || target === path.join(path.dirname(file), link.target);
    if (link.kind === "wiki" || (!isRight && isInside(wiki.knowledgeDir, target))) {
      text = repoint(text, link, hrefTo(file, target));
    }
  }
  return text;
}

function repoint(text: string, { kind, target, anchor }: Link, to: string): string {
  const href = to + (anchor && `#${anchor.toLowerCase().replaceAll(" ", "-")}`);
  if (kind !== "wiki") return text.replaceAll(`](${target}${anchor && `#${anchor}`})`, () => `](${href})`);
  return text.replace(/\[\[([^\]|#]+)[^\]|]*(?:\|([^\]]+))?\]\]/g, (whole, name: string, label?: string) =>
    name.trim() === target ? `[${label ?? path.basename(name, ".md")}](${href})` : whole,
  );
}

/** Whether the blocks are one pointer to an article, in that article's own words, and so claim nothing. */
export function isCrossLink(blocks: Block[], textAt: (link: Link) => string): boolean {
  const [block, ...more] = blocks;
  const links = block?.links.filter(({ target }) => /^[^:]*\.md$/i.test(target)) ?? [];
  if (!block || more.length > 0 || links.length === 0 || block.words.length > MAX_CROSS_LINK_CHARS) return false;
  const linked = links.map((link) => `${link.target} ${textAt(link)}`).join("\n");
  const words = block.words.replace(/\]\([^()]*\)/g, "]").replace(POINTING_WORDS, "");
  const { all, shared } = overlap(words, linked);
  const isKnown = missingFrom(linked, [...namesIn(words), ...(words.match(/\d+/g) ?? [])]).length === 0;
  return isKnown && shared >= all * MIN_LINK_SHARE && !STATES.test(words.replace(/\[[^\]]*\]/g, ""));
}
