// One edit of a plan, made in an article's text.

import path from "node:path";
import type { Change } from "../../base/changes.ts";
import { relativePath } from "../../base/files.ts";
import { oneLine } from "../../base/text.ts";
import { missingFrom } from "../../text/identifiers.ts";
import { parseArticle } from "../../wiki/article.ts";
import { newArticle, setSummary } from "../../wiki/article-edit.ts";
import type { Block } from "../../wiki/blocks.ts";
import { dropNewGuards } from "../../wiki/guards.ts";
import { type Wiki, whyNotPortable } from "../../wiki/layout.ts";
import {
  applyAdd,
  applyDoubt,
  applyRename,
  applyReplace,
  applyRetire,
  applySymptoms,
  type Citation,
  EditFault,
} from "../../wiki/line-edits.ts";
import type { Resolver } from "../../wiki/links.ts";
import { detailsOf, escapeMarks } from "../../wiki/notes.ts";
import { hrefTo, type Labels, sourceOf, stripLabels } from "../../wiki/sources.ts";
import { stripAges } from "./line-dates.ts";
import { checkWords } from "./model-text.ts";
import type { BatchNote } from "./plan.ts";
import type { FileEdit } from "./targets.ts";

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

function citationOf(wiki: Wiki, notes: BatchNote[], file: string): Citation {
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
