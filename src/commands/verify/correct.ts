// Verdicts become drafts, on top of those that wait already.

import type { Change } from "../../base/changes.ts";
import { UserError } from "../../base/errors.ts";
import type { StaleLine } from "../../code/stale.ts";
import { findAbsent } from "../../code/work-tree.ts";
import { changesToDraft, readDrafts } from "../../history/drafts.ts";
import { transact } from "../../project/journal.ts";
import { editFile, withChanges } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { parseArticle } from "../../wiki/article.ts";
import { isIndex } from "../../wiki/layout.ts";
import { applyDoubt, applyRename, applyRetire, EditFault } from "../../wiki/line-edits.ts";
import type { Correction, Verdict } from "./verdicts.ts";

/** What was drafted for a wrong line, or why nothing could be. */
export type Outcome = { edit: Correction["kind"] } | { left: string };

/** The wiki as it will be once the drafts are accepted. */
export function withDrafts(project: Project): Project {
  return withChanges(project, readDrafts(project)?.drafts ?? []);
}

/** A rename reaches each article in which the name is `stale`. */
export function draftCorrections(project: Project, stale: StaleLine[], verdicts: Verdict[]): Map<Verdict, Outcome> {
  const newNames = verdicts.flatMap(({ correction }) => (correction?.kind === "rename" ? correction.to : []));
  const absent = findAbsent(project, newNames);
  return transact(project, () => {
    const texts = createTexts(withDrafts(project));
    const outcomes = new Map<Verdict, Outcome>();
    // A rename changes the words by which the other edits find their lines, so it comes last.
    const isRename = ({ correction }: Verdict): number => Number(correction?.kind === "rename");
    for (const verdict of verdicts.toSorted((a, b) => isRename(a) - isRename(b))) {
      const { correction } = verdict;
      const isInvented = correction?.kind === "rename" && absent.has(correction.to);
      if (correction)
        outcomes.set(verdict, correct(texts, stale, verdict, isInvented ? { kind: "doubt" } : correction));
    }
    const changes = texts.changes();
    return { outcomes, changes: changes.length > 0 ? changesToDraft(project, changes, new Map()) : [] };
  }).outcomes;
}

type Texts = { edit: (file: string, edit: (text: string) => string) => void; changes: () => Change[] };

function createTexts(project: Project): Texts {
  const edited = new Map<string, Change>();
  return {
    edit(file, edit) {
      const change = edited.get(file) ?? editFile(project, file, (before) => before);
      if (change.after !== null) edited.set(file, { ...change, after: edit(change.after) });
    },
    changes: () => [...edited.values()].filter(({ before, after }) => before !== after),
  };
}

function correct(texts: Texts, stale: StaleLine[], { line, reason }: Verdict, correction: Correction): Outcome {
  const { page, block } = line;
  if (block.curated || isIndex(page)) return { left: "only a person may edit it" };
  try {
    if (correction.kind === "rename") {
      const { from, to } = correction;
      const files = new Set(stale.flatMap(({ file, span }) => (span.includes(from) ? file : [])));
      for (const file of files) texts.edit(file, (text) => applyRename(parseArticle(text), from, to));
    } else if (correction.kind === "retire" && block.children.length === 0) {
      texts.edit(page.file, (text) => applyRetire(parseArticle(text), block.text));
    } else {
      texts.edit(page.file, (text) => applyDoubt(parseArticle(text), block.text, reason));
      return { edit: "doubt" };
    }
    return { edit: correction.kind };
  } catch (error) {
    if (error instanceof UserError) return { left: error.message };
    if (error instanceof EditFault) return { left: "it has changed, or its words stand in the article twice" };
    throw error;
  }
}
