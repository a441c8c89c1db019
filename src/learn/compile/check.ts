// Tries a plan in memory. The result is either faults for the model to mend, or changes that are safe to write.

import path from "node:path";
import type { Change } from "../../base/changes.ts";
import { isRealChange } from "../../base/changes.ts";
import { UserError } from "../../base/errors.ts";
import { oneLine } from "../../base/text.ts";
import { toArticlePath } from "../../project/article-path.ts";
import { resolverFor } from "../../project/graph.ts";
import type { WikiFiles } from "../../project/pages.ts";
import { exactOf, readForEdit } from "../../project/pages.ts";
import type { Block } from "../../wiki/article.ts";
import { parseArticle } from "../../wiki/article.ts";
import { curatedTexts, newArticle, setSummary } from "../../wiki/article-edit.ts";
import type { Citation } from "../../wiki/edits.ts";
import { applyAdd, applyReplace, EditFault } from "../../wiki/edits.ts";
import type { Page } from "../../wiki/layout.ts";
import { findPage } from "../../wiki/layout.ts";
import type { Resolver } from "../../wiki/links.ts";
import { escapeMarks } from "../../wiki/notes.ts";
import type { Provenance, Written } from "../../wiki/provenance.ts";
import { isCompiled, printsAdded } from "../../wiki/provenance.ts";
import { sourceOf } from "../../wiki/sources.ts";
import type { BatchNote, Edit } from "./plan.ts";
import { checkWords } from "./words.ts";

/** `pages` are the articles as the model saw them. `provenance` covers the entries that the edited ones cite. */
export type Workspace = { wiki: WikiFiles; pages: Page[]; provenance: Map<string, Provenance> };
export type Checked = {
  changes: Change[];
  /** What the edits wrote. Here the notes have their numbers in the batch. */
  written: Written[];
  faults: string[];
  /** Paths outside the articles. */
  refused: string[];
};
type FileEdit = Exclude<Edit, { op: "skip" }>;
/** An edit, and the change to its article that it adds to. */
type Target = { edit: FileEdit; change: Change };
type Context = Workspace & { notes: BatchNote[]; resolve: Resolver };

const MAX_CROSS_LINK_CHARS = 300;

/** Throws a UserError where an article is in a state that only a person can mend. */
export function checkPlan(workspace: Workspace, notes: BatchNote[], edits: Edit[]): Checked {
  const { targets, refused } = findTargets(workspace, edits);
  const files = [...workspace.pages, ...targets.map(({ change }) => change)].map(({ file }) => file);
  const context = { ...workspace, notes, resolve: resolverFor(workspace.wiki, files) };
  const faults = [
    ...numberFaults(notes, edits),
    ...refused.map(
      ({ op, path }) => `${op} ${path}: that is not the path of an article. Use one like concepts/name.md.`,
    ),
  ];
  const written: Written[] = [];
  for (const { edit, change } of targets) {
    try {
      const after = applyEdit(context, change, edit);
      // A title and summary come from all the notes that go into their article.
      const from = "notes" in edit ? [edit] : targets.flatMap((other) => (other.change === change ? other.edit : []));
      written.push(...printsAdded(change.after, after).map((print) => ({ print, notes: notesNamedBy(from) })));
      change.after = after;
    } catch (error) {
      if (error instanceof UserError) throw new UserError(`${change.file} cannot be edited: ${error.message}.`);
      if (!(error instanceof EditFault)) throw error;
      faults.push(`${edit.op} ${edit.path}: ${error.message}.`);
    }
  }
  const changes = [...new Set(targets.map(({ change }) => change))].filter(isRealChange);
  return {
    changes,
    written,
    faults: faults.length > 0 ? faults : changes.flatMap(resultFaults),
    refused: refused.map((edit) => edit.path),
  };
}

/** New articles come first, so that a plan may add to one before it creates it. */
function findTargets({ wiki, pages }: Workspace, edits: Edit[]): { targets: Target[]; refused: FileEdit[] } {
  const fileEdits = edits.filter((edit) => edit.op !== "skip");
  const opened: { path: string; change: Change }[] = [];
  const targets: Target[] = [];
  const refused: FileEdit[] = [];
  for (const edit of fileEdits.toSorted((a, b) => Number(b.op === "create") - Number(a.op === "create"))) {
    const relative = toArticlePath(wiki, findPage(pages, edit.path)?.path ?? edit.path);
    if (!relative) {
      refused.push(edit);
      continue;
    }
    const page = findPage(pages, relative);
    const earlier = page ? opened.find((each) => each.path === page.path) : findPage(opened, relative);
    const change = earlier?.change ?? openChange(wiki, page, relative);
    if (!earlier) opened.push({ path: page?.path ?? relative, change });
    targets.push({ edit, change });
  }
  return { targets, refused };
}

function openChange(wiki: WikiFiles, page: Page | undefined, relative: string): Change {
  const file = page?.file ?? path.join(wiki.knowledgeDir, relative);
  const before = page ? exactOf(page) : readForEdit(wiki, file);
  const { curated, conflict } = parseArticle(before ?? "");
  if (curated.fault) throw new UserError(`${file}:${curated.fault.line}: ${curated.fault.message}.`);
  if (conflict !== undefined) throw new UserError(`${file} holds a merge conflict. Resolve it.`);
  return { file, before, after: before };
}

function notesNamedBy(edits: Edit[]): number[] {
  return [...new Set(edits.flatMap((edit) => ("notes" in edit ? edit.notes : [])))];
}

function numberFaults(notes: BatchNote[], edits: Edit[]): string[] {
  const named = notesNamedBy(edits);
  return [
    ...named.filter((n) => !notes[n - 1]).map((n) => `There is no note ${n}.`),
    ...notes.flatMap((_, index) => (named.includes(index + 1) ? [] : `Note ${index + 1} is neither used nor skipped.`)),
  ];
}

function applyEdit(context: Context, { file, after: text }: Change, edit: FileEdit): string {
  const { wiki, notes, resolve, provenance } = context;
  const line = (value: string): string => {
    if (!oneLine(value)) throw new EditFault("a title, summary or heading is empty");
    return escapeMarks(oneLine(checkWords(wiki, value, file, resolve)));
  };
  if (edit.op === "create") {
    if (text !== null) throw new EditFault("that article exists. Add to it");
    return newArticle(line(edit.title), line(edit.summary));
  }
  if (text === null) throw new EditFault("there is no such article. Create it first");
  if (edit.op === "describe") return setSummary(text, line(edit.summary));

  const words = checkWords(wiki, edit.text, file, resolve);
  const cited = edit.notes.flatMap((n) => notes[n - 1] ?? []);
  if (cited.length === 0 && !(edit.op === "add" && isCrossLink(words))) {
    throw new EditFault("name the notes that this comes from. Only a short link to another article needs none");
  }
  const citation = citationOf(cited, file);
  if (edit.op === "add")
    return applyAdd(parseArticle(text), line(edit.heading.replace(/^\s*#+\s/, "")), words, citation);
  const wasCompiled = (block: Block): boolean => isCompiled(block, (id) => provenance.get(id));
  return applyReplace(parseArticle(text), { old: edit.old, text: words, citation, wasCompiled });
}

function citationOf(notes: BatchNote[], file: string): Citation {
  const status = notes.find((note) => note.status !== "confirmed")?.status;
  const isRule = notes.length > 0 && notes.every(({ kind }) => kind === "rule");
  const labels = { ...(status && { [status]: "" }), ...(isRule && { rule: "" }) };
  return { labels, sources: notes.map(({ entry }) => sourceOf(entry, file)) };
}

function isCrossLink(text: string): boolean {
  const { blocks, links } = parseArticle(text);
  const linksArticle = links.some(({ target }) => /^[^:]*\.md$/i.test(target));
  return text.length <= MAX_CROSS_LINK_CHARS && blocks.length === 1 && linksArticle;
}

function resultFaults({ file, before, after }: Change): string[] {
  const [old, now] = [parseArticle(before ?? ""), parseArticle(after ?? "")];
  if (curatedTexts(old).join("\n") !== curatedTexts(now).join("\n")) {
    return [`${path.basename(file)}: the edits would change or hide a curated block.`];
  }
  const empty = before === null && now.blocks.every(({ kind }) => kind === "heading");
  return empty ? [`${path.basename(file)}: the new article is left empty. Add to it, or do not create it.`] : [];
}
