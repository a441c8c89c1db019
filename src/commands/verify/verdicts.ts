// The question to the model, and what code makes of its answer.

import * as z from "zod";
import { escapeTags, frame } from "../../base/template.ts";
import { clip, oneLine } from "../../base/text.ts";
import { holdsWord } from "../../code/work-tree.ts";
import { citationsIn } from "../../text/citations.ts";
import type { WikiLine } from "./lines.ts";

export type Case = { line: WikiLine; evidence: string };
export type Correction = { kind: "doubt" } | { kind: "retire" } | { kind: "rename"; from: string; to: string };
/** `refused` says that the model gave no verdict on the line, or none that its evidence bears out. */
export type Verdict = {
  line: WikiLine;
  verdict: "holds" | "wrong" | "unknown";
  reason: string;
  quote?: string;
  correction?: Correction;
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

export function buildPrompt(cases: Case[]): string {
  return `Lines to check:\n${cases.map(showCase).join("\n\n")}`;
}

export function checkReply(cases: Case[], reply: z.infer<typeof replySchema>): Verdict[] {
  return cases.map((each, index) => {
    const answer = reply.verdicts.find(({ id }) => id === index + 1);
    return answer ? checkAnswer(each, answer) : refuse(each, "The model gave no verdict.");
  });
}

const refuse = ({ line }: Case, reason: string): Verdict => ({ line, verdict: "unknown", reason, refused: true });

function checkAnswer(given: Case, answer: Answer): Verdict {
  const { line } = given;
  const reason = clip(oneLine(answer.reason), MAX_REASON_CHARS);
  if (answer.verdict === "unknown") return { line, verdict: "unknown", reason };
  const quote = oneLine(answer.quote);
  if (quote.length < MIN_QUOTE_CHARS || !oneLine(escapeTags(given.evidence)).includes(quote)) {
    return refuse(given, "The model's quote is not in the evidence.");
  }
  const verdict = { line, verdict: answer.verdict, reason, quote: clip(quote, MAX_QUOTE_CHARS) };
  if (answer.verdict === "holds") return verdict;
  return reason
    ? { ...verdict, correction: chooseCorrection(given, answer) }
    : refuse(given, "The model gave no reason.");
}

/** Only what code itself found to be stale is renamed or retired. Any other line is labelled, and keeps its words. */
function chooseCorrection({ line, evidence }: Case, { obsolete, rename }: Answer): Correction {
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
