// Excerpt to notes: the model proposes them, and only those whose quote is in the excerpt are kept.

import * as z from "zod";
import { clip, frame, lettersOf, oneLine } from "../../base/text.ts";
import type { ModelRun } from "../../model/ask.ts";
import { prompt } from "../../model/prompts.ts";
import type { Failure } from "../../model/retry.ts";
import type { Project } from "../../project/project.ts";
import { missingFrom, namesIn } from "../../text/identifiers.ts";
import { wordingOf } from "../../wiki/fingerprint.ts";
import type { Note } from "../../wiki/notes.ts";
import type { CodeChecks } from "../code-checks.ts";
import type { ShownFailure } from "../failures/ledger.ts";
import { gatherEvidence, withinEvidence } from "./failures.ts";
import { addGuards } from "./proposed-guards.ts";
import { type Passage, type Proposal, proposalSchema, toNote } from "./prove.ts";
import { findRelated, type Related, type RelatedLine, referTo } from "./related.ts";

const MAX_TITLE_CHARS = 80;

const replySchema = z.object({
  title: z.string().default(""),
  notes: z.array(proposalSchema).max(40),
});

export type Distilled = {
  title: string;
  notes: Note[];
  dropped: number;
  /** Set where there is no result, and the excerpt must be tried again. */
  failure?: Failure;
  badReplies: number;
};

/** `addendum` ends the system prompt, for material that is not a conversation. */
export type DistilOptions = { model: ModelRun; code: CodeChecks; addendum?: string; failures?: ShownFailure[] };

export async function distil(
  project: Project,
  excerpt: { date: string; session?: string; messages: Passage[] },
  { model, code, addendum = "", failures = [] }: DistilOptions,
): Promise<Distilled> {
  const { messages, date } = excerpt;
  const related = findRelated(project, messages, date);
  const evidence = gatherEvidence(project, failures);
  const onFailures = evidence.failures.length > 0 ? `\n${prompt("failures", project.config.language)}` : "";
  const system = prompt("flush", project.config.language) + addendum + onFailures;
  const request = [
    `Excerpt of ${date}:`,
    ...messages.map(({ role, text }) => frame("message", text, { from: role })),
    ...evidence.text,
    ...(related.text ? [frame("wiki", related.text)] : []),
  ];
  const result: Distilled = { title: "", notes: [], dropped: 0, badReplies: 0 };
  const proven = new Map<string, Proposal>();
  let answered = false;
  let repair: string[] = [];
  for (let turn = 0; turn < project.config.maxFlushTurns; turn++) {
    const question = { system, prompt: [...request, ...repair].join("\n"), schema: replySchema };
    const answer = await model.ask(project, question);
    if (answer.kind === "ok") {
      const kept = proven.size;
      const unproven = keepProven(answer.value.notes, (each) => withinEvidence(each, messages, evidence), proven);
      result.dropped = Math.max(unproven.length, result.dropped - (proven.size - kept));
      result.title ||= clip(oneLine(answer.value.title), MAX_TITLE_CHARS);
      result.failure = undefined;
      answered = true;
      if (unproven.length === 0) break;
      repair = [frame("unproven", JSON.stringify(unproven))];
      continue;
    }
    if (answer.kind !== "bad") return { ...result, failure: answer };
    result.badReplies++;
    if (answered) continue;
    result.failure = answer;
    repair = [frame("fault", answer.cause)];
  }
  const grounds = { ...excerpt, messages: [...messages, ...evidence.passages] };
  return { ...result, notes: toNotes(project, code, [...proven.values()], grounds, related) };
}

/** Adds those that are borne out to `proven`, once each, and returns the others. */
function keepProven(
  proposals: Proposal[],
  prove: (proposal: Proposal) => Proposal | undefined,
  proven: Map<string, Proposal>,
): Proposal[] {
  const unproven: Proposal[] = [];
  for (const given of proposals) {
    const proposal = prove(given);
    const wording = wordingOf(given.text).replace(/\.$/, "");
    if (!proposal) unproven.push(given);
    else if (lettersOf(wording) && !proven.has(wording)) proven.set(wording, proposal);
  }
  return unproven;
}

function toNotes(
  project: Project,
  code: CodeChecks,
  proposals: Proposal[],
  { messages, date, session }: { date: string; session?: string; messages: Passage[] },
  related: Related,
): Note[] {
  const correctedBy = ({ corrects }: Proposal): RelatedLine[] =>
    [...new Set(corrects)].flatMap((n) => related.lines[n - 1] ?? []);
  // A correction may name what the line that it corrects names, though that has gone from the code.
  const unsaidIn = (proposal: Proposal): string[] => {
    const evidence = [...messages.map(({ text }) => text), ...correctedBy(proposal).map(({ words }) => words)];
    return missingFrom(evidence.join("\n"), namesIn(proposal.text));
  };
  const unsaid = proposals.flatMap(unsaidIn);
  const absent = code.findAbsent(project, unsaid);
  return proposals.map((proposal) => {
    const invented = unsaidIn(proposal).some((name) => absent.has(name));
    const note = toNote(proposal, messages, invented);
    const guarded = addGuards(project, note, proposal, { session, messages });
    return { ...guarded, ...referTo(project, correctedBy(proposal), date) };
  });
}
