// The question to the model, and what code makes of its answer.
import * as z from "zod";
import type { Change } from "../../base/changes.ts";
import { UserError } from "../../base/errors.ts";
import { clip, escapeTags, frame, oneLine } from "../../base/text.ts";
import type { StaleLine } from "../../code/stale.ts";
import { findAbsent, holdsWord } from "../../code/work-tree.ts";
import { changesToDraft, readDrafts } from "../../history/drafts.ts";
import { transact } from "../../project/journal.ts";
import { editFile, withChanges } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { CODE_DIFFERS } from "../../recall/shown.ts";
import { citationsIn } from "../../text/citations.ts";
import { type Article, type Block, parseArticle } from "../../wiki/article.ts";
import { isIndex } from "../../wiki/layout.ts";
import { applyDoubt, applyRename, applyRetire, EditFault } from "../../wiki/line-edits.ts";
import type { WikiLine } from "./lines.ts";

export type Case = { line: WikiLine; evidence: string };
export type Remedy = { kind: "doubt" } | { kind: "retire" } | { kind: "rename"; from: string; to: string };
/** `refused` says that the model gave no verdict on the line, or none that its evidence bears out. */
export type LineVerdict = {
  line: WikiLine;
  verdict: "holds" | "wrong" | "unknown";
  reason: string;
  quote?: string;
  correction?: Remedy;
  refused?: boolean;
};

const MAX_LINE_CHARS = 1500;
const MAX_REASON_CHARS = 200;
const MAX_QUOTE_CHARS = 300;
const MIN_QUOTE_CHARS = 10;

const answerSchema = z.object({
  id: z.number(),
  verdict: z.enum(["holds", "wrong", "unknown"]),
  quote: z.string().default(""),
  reason: z.string().default(""),
  obsolete: z.boolean().optional(),
  rename: z.object({ from: z.string(), to: z.string() }).optional(),
});
type Answer = z.infer<typeof answerSchema>;
export const replySchema = z.object({ verdicts: z.array(answerSchema) });

export function showCase({ line: { page, block }, evidence }: Case, index: number): string {
  const id = String(index + 1);
  const about = { id, article: page.path, section: clip(block.section.join(" > "), MAX_REASON_CHARS) };
  return `${frame("line", clip(block.words, MAX_LINE_CHARS), about)}\n${frame("evidence", evidence, { id })}`;
}

export const buildPrompt = (cases: Case[]): string => `Lines to check:\n${cases.map(showCase).join("\n\n")}`;

export function checkReply(cases: Case[], reply: z.infer<typeof replySchema>): LineVerdict[] {
  return cases.map((each, index) => {
    const answer = reply.verdicts.find(({ id }) => id === index + 1);
    return answer ? checkAnswer(each, answer) : refuse(each, "The model gave no verdict.");
  });
}

const refuse = ({ line }: Case, reason: string): LineVerdict => ({ line, verdict: "unknown", reason, refused: true });

function checkAnswer(given: Case, answer: Answer): LineVerdict {
  const { line } = given;
  const reason = clip(oneLine(answer.reason), MAX_REASON_CHARS);
  if (answer.verdict === "unknown") return { line, verdict: "unknown", reason };
  const quote = oneLine(answer.quote);
  if (quote.length < MIN_QUOTE_CHARS || !oneLine(escapeTags(given.evidence)).includes(quote)) {
    return refuse(given, "The model's quote is not in the evidence.");
  }
  const verdict = { line, verdict: answer.verdict, reason, quote: clip(quote, MAX_QUOTE_CHARS) };
  if (answer.verdict === "holds") return verdict;
  if (!reason) return refuse(given, "The model gave no reason.");
  return { ...verdict, correction: chooseCorrection(given, answer) };
}

/** Only what code itself found to be stale is renamed or retired. Any other line is labelled, and keeps its words. */
function chooseCorrection({ line, evidence }: Case, { obsolete, rename }: Answer): Remedy {
  const gone = line.stale.map(({ span }) => citationsIn(span).map(({ key }) => key));
  const isRenamed =
    rename &&
    gone.length > 0 &&
    gone.every((names) => names.includes(rename.from)) &&
    rename.to !== rename.from &&
    citationsIn(rename.to).length > 0 &&
    holdsWord(evidence, rename.to);
  if (isRenamed) return { kind: "rename", ...rename };
  return { kind: obsolete && gone.length > 0 ? "retire" : "doubt" };
}

/** A user's decision keeps its words, as it may be the code that has gone wrong. */
export function sparingDecision(verdict: LineVerdict, isDecision: (block: Block) => boolean): LineVerdict {
  const { correction, line, reason } = verdict;
  const isSpared = correction && correction.kind !== "rename" && isDecision(line.block);
  return isSpared ? { ...verdict, reason: CODE_DIFFERS + reason, correction: { kind: "doubt" } } : verdict;
}

// Verdicts become drafts, on top of those that wait already.

/** What was drafted for a wrong line, or why nothing could be. */
type Outcome = { edit: Remedy["kind"] } | { left: string };

/** The wiki as it will be once the drafts are accepted. */
export function withDrafts(project: Project): Project {
  return withChanges(project, readDrafts(project)?.drafts ?? []);
}

/** A rename reaches each article in which the name is `stale`. */
export function draftCorrections(
  project: Project,
  stale: StaleLine[],
  verdicts: LineVerdict[],
): Map<LineVerdict, Outcome> {
  const newNames = verdicts.flatMap(({ correction }) => (correction?.kind === "rename" ? correction.to : []));
  const absent = findAbsent(project, newNames);
  return transact(project, () => {
    const drafted = withDrafts(project);
    const edited = new Map<string, Change>();
    const edit: Editor = (file, how) => {
      const change = edited.get(file) ?? editFile(drafted, file, (before) => before);
      if (change.after !== null) edited.set(file, { ...change, after: how(parseArticle(change.after)) });
    };
    const outcomes = new Map<LineVerdict, Outcome>();
    // A rename changes the words by which the other edits find their lines, so it comes last.
    const isRename = ({ correction }: LineVerdict): number => Number(correction?.kind === "rename");
    for (const verdict of verdicts.toSorted((a, b) => isRename(a) - isRename(b))) {
      const { correction } = verdict;
      const isInvented = correction?.kind === "rename" && absent.has(correction.to);
      if (correction) outcomes.set(verdict, correct(edit, stale, verdict, isInvented ? { kind: "doubt" } : correction));
    }
    const changes = [...edited.values()].filter(({ before, after }) => before !== after);
    return { outcomes, changes: changes.length > 0 ? changesToDraft(project, changes, new Map()) : [] };
  }).outcomes;
}

type Editor = (file: string, how: (article: Article) => string) => void;

function correct(edit: Editor, stale: StaleLine[], { line, reason }: LineVerdict, correction: Remedy): Outcome {
  const { page, block } = line;
  if (block.curated || isIndex(page)) return { left: "only a person may edit it" };
  try {
    if (correction.kind === "rename") {
      const { from, to } = correction;
      const files = new Set(stale.flatMap(({ file, span }) => (span.includes(from) ? file : [])));
      for (const file of files) edit(file, (article) => applyRename(article, from, to));
    } else if (correction.kind === "retire" && block.children.length === 0) {
      edit(page.file, (article) => applyRetire(article, block.text));
    } else {
      edit(page.file, (article) => applyDoubt(article, block.text, reason));
      return { edit: "doubt" };
    }
    return { edit: correction.kind };
  } catch (error) {
    if (error instanceof UserError) return { left: error.message };
    if (error instanceof EditFault) return { left: "it has changed, or its words stand in the article twice" };
    throw error;
  }
}
