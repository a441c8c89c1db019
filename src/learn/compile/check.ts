// Tries a plan in memory. The result is either faults for the model to mend, or changes that are safe to write.

import path from "node:path";
import { UserError } from "../../base/errors.ts";
import { readExact } from "../../base/files.ts";
import { oneLine, toLf } from "../../base/text.ts";
import { resolverFor } from "../../project/graph.ts";
import type { Change } from "../../project/state/journal.ts";
import { curatedTexts, newArticle, openArticle, setSummary } from "../../wiki/article-edit.ts";
import { findCurated } from "../../wiki/curated.ts";
import type { Page, Wiki } from "../../wiki/layout.ts";
import type { Resolver } from "../../wiki/links.ts";
import { escapeMarks } from "../../wiki/log-edit.ts";
import { outlineOf } from "../../wiki/markdown.ts";
import { findConflict } from "../../wiki/page.ts";
import { sourceOf } from "../../wiki/sources.ts";
import { applyAdd, applyReplace, type Citation } from "./edits.ts";
import { toArticlePath } from "./paths.ts";
import { type BatchNote, type Edit, PlanFault } from "./plan.ts";
import { checkWords } from "./words.ts";

/** The articles as the model saw them. `unwritten` holds earlier batches' results that are drafts or a dry run. */
export type Workspace = { wiki: Wiki; pages: Page[]; unwritten: Map<string, string | null> };
/** `refused` lists paths outside the articles. `outdated` says that a file changed while the model worked. */
export type Checked = { changes: Change[]; faults: string[]; refused: string[]; outdated: boolean };
type FileEdit = Exclude<Edit, { op: "skip" }>;

const MAX_CROSS_LINK_CHARS = 300;

/** Throws a UserError where an article is in a state that only a person can mend. */
export function checkPlan(workspace: Workspace, notes: BatchNote[], edits: Edit[]): Checked {
  const { wiki, pages } = workspace;
  const checked: Checked = { changes: [], faults: numberFaults(notes, edits), refused: [], outdated: false };
  const keyOf = (name: string): string => name.normalize("NFC").toLowerCase();
  const known = new Map(pages.map((page) => [keyOf(page.path), page]));
  const targets = edits
    .filter((edit) => edit.op !== "skip")
    .sort((a, b) => Number(b.op === "create") - Number(a.op === "create"))
    .flatMap((edit) => {
      const relative = toArticlePath(wiki, known.get(keyOf(edit.path))?.path ?? edit.path);
      if (relative) return [{ edit, page: known.get(keyOf(relative)), file: path.join(wiki.knowledgeDir, relative) }];
      checked.refused.push(edit.path);
      checked.faults.push(
        `${edit.op} ${edit.path}: that is not the path of an article. Use one like concepts/name.md.`,
      );
      return [];
    });
  const resolve = resolverFor(
    wiki,
    [...pages, ...targets].map(({ file }) => file),
  );

  const changes = new Map<string, Change>();
  for (const { edit, page, file } of targets) {
    const change = changes.get(keyOf(file)) ?? openChange(workspace, page?.file ?? file);
    changes.set(keyOf(file), change);
    if (page && toLf(change.before ?? "") !== page.text) return { ...checked, outdated: true };
    try {
      change.after = applyEdit(wiki, change, edit, notes, resolve);
    } catch (error) {
      if (error instanceof UserError) throw new UserError(`${change.file} cannot be edited: ${error.message}.`);
      if (!(error instanceof PlanFault)) throw error;
      checked.faults.push(`${edit.op} ${edit.path}: ${error.message}.`);
    }
  }
  checked.changes = [...changes.values()].filter(({ before, after }) => before !== after);
  if (checked.faults.length === 0) checked.faults = checked.changes.flatMap(resultFaults);
  return checked;
}

function numberFaults(notes: BatchNote[], edits: Edit[]): string[] {
  const named = new Set(edits.flatMap((edit) => ("notes" in edit ? edit.notes : [])));
  return [
    ...[...named].filter((n) => !notes[n - 1]).map((n) => `There is no note ${n}.`),
    ...notes.flatMap((_, index) => (named.has(index + 1) ? [] : [`Note ${index + 1} is neither used nor skipped.`])),
  ];
}

function openChange({ unwritten }: Workspace, file: string): Change {
  const before = unwritten.get(file) ?? readExact(file);
  const text = toLf(before ?? "");
  const { fault } = findCurated(text);
  if (fault) throw new UserError(`${file}:${fault.line}: ${fault.message}.`);
  if (findConflict(text) >= 0) throw new UserError(`${file} holds a merge conflict. Resolve it.`);
  return { file, before, after: before };
}

function applyEdit(
  wiki: Wiki,
  { file, after: text }: Change,
  edit: FileEdit,
  notes: BatchNote[],
  resolve: Resolver,
): string {
  const line = (value: string): string => {
    if (!oneLine(value)) throw new PlanFault("a title, summary or heading is empty");
    return escapeMarks(oneLine(checkWords(wiki, value, file, resolve)));
  };
  if (edit.op === "create") {
    if (text !== null) throw new PlanFault("that article exists. Add to it");
    return newArticle(line(edit.title), line(edit.summary));
  }
  if (text === null) throw new PlanFault("there is no such article. Create it first");
  if (edit.op === "describe") return setSummary(text, line(edit.summary));

  const words = checkWords(wiki, edit.text, file, resolve);
  const cited = edit.notes.flatMap((n) => notes[n - 1] ?? []);
  const status = cited.find((note) => note.status !== "confirmed")?.status;
  const citation: Citation = {
    label: status ? `(${status})` : "",
    sources: cited.map(({ entry }) => sourceOf(entry, file)),
  };
  if (cited.length === 0 && !(edit.op === "add" && isCrossLink(words))) {
    throw new PlanFault("name the notes that this comes from. Only a short link to another article needs none");
  }
  if (edit.op === "replace") return applyReplace(openArticle(text), edit.old, words, citation);
  return applyAdd(openArticle(text), line(edit.heading.replace(/^\s*#+\s/, "")), words, citation);
}

function isCrossLink(text: string): boolean {
  const { blocks, links } = outlineOf(text);
  return (
    text.length <= MAX_CROSS_LINK_CHARS &&
    blocks.length === 1 &&
    links.some(({ target }) => /^[^:]*\.md$/i.test(target))
  );
}

function resultFaults({ file, before, after }: Change): string[] {
  const [old, now] = [openArticle(before ?? ""), openArticle(after ?? "")];
  const curated = [old, now].map((article) => curatedTexts(article).join("\n"));
  if (curated[0] !== curated[1]) return [`${path.basename(file)}: the edits would change or hide a curated block.`];
  const empty = before === null && now.blocks.every(({ kind }) => kind === "heading");
  return empty ? [`${path.basename(file)}: the new article is left empty. Add to it, or do not create it.`] : [];
}
