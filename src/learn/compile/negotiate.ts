// The exchange with the model over one batch: it may ask to read more, and its plan goes back until it is sound.

import { UserError } from "../../base/errors.ts";
import { clip, frame } from "../../base/text.ts";
import type { Answer, Question } from "../../model/ask.ts";
import type { Failure } from "../../model/retry.ts";
import { readProvenance } from "../../project/articles.ts";
import { toArticlePath } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import type { Block } from "../../wiki/article.ts";
import { findPage, type Page } from "../../wiki/layout.ts";
import type { CodeChecks, StaleReason } from "../code-checks.ts";
import { type Checked, checkPlan } from "./check.ts";
import { pathsOf } from "./edit.ts";
import { dateByHand } from "./line-dates.ts";
import {
  doubtsForCorrected,
  findDroppedReasons,
  findOldWording,
  type OldWording,
  symptomsForSkipped,
} from "./overlooked.ts";
import { type BatchNote, type Edit, planSchema } from "./plan.ts";
import { prepareRequest, readInstructions } from "./request.ts";

export type SoundPlan = Pick<Checked, "edits" | "changes" | "written" | "hold"> & { oldWording: OldWording[] };
export type BatchOutcome = { plan: SoundPlan } | { failure: Failure; badReplies: number };
export type Negotiation = {
  /** Its files include what earlier batches of a dry or drafted run came to. */
  project: Project;
  pages: Page[];
  notes: BatchNote[];
  code: CodeChecks;
  ask: <T>(question: Question<T>) => Promise<Answer<T>>;
  /** Is told of each path outside the articles that the model names. */
  refuse: (path: string) => void;
  badRepliesAllowed: number;
};
/** `feedback` goes into the next request, with the articles that are `wanted`. */
type FollowUp = { feedback: string; wanted: Page[] };
/** What comes of one reply. */
type Turn =
  | ({ kind: "wantsArticles" } & FollowUp)
  | ({ kind: "refused"; fault: string } & FollowUp)
  | ({ kind: "sound"; plan: SoundPlan } & FollowUp)
  | { kind: "failed"; failure: Failure };

const MAX_READS = 3;
const PLAN_CHARS = 9000;
const FEEDBACK_CHARS = 3000;

export async function planBatch(negotiation: Negotiation): Promise<BatchOutcome> {
  const { project, pages, notes, badRepliesAllowed } = negotiation;
  const staleIn = (shown: Page[]): StaleReason[] => negotiation.code.findStale(project, shown);
  const instructions = readInstructions(project);
  const build = prepareRequest(project.config.language, pages, notes, staleIn, instructions);
  const takeTurn = async ({ wanted, feedback }: FollowUp, mayRead: boolean): Promise<Turn> => {
    const answer = await negotiation.ask({ ...build(wanted, feedback), schema: planSchema });
    if (answer.kind === "bad") {
      return { kind: "refused", fault: answer.cause, feedback: frame("fault", answer.cause), wanted: [] };
    }
    if (answer.kind !== "ok") return { kind: "failed", failure: answer };
    const { read, edits } = answer.value;
    const asked = findAsked(negotiation, read);
    return mayRead && edits.length === 0 && read.length > 0 ? asked : judgePlan(negotiation, edits, instructions);
  };

  /** A sound plan goes back once, to be shown what it may have overlooked. It counts unless a better one comes. */
  const offerRemarks = async (plan: SoundPlan, followUp: FollowUp): Promise<SoundPlan> => {
    const better = followUp.feedback ? await takeTurn(followUp, false) : undefined;
    return better?.kind === "sound" ? better.plan : plan;
  };

  let followUp: FollowUp = { feedback: "", wanted: [] };
  let reads = 0;
  let badReplies = 0;
  let fault = "";
  while (badReplies < badRepliesAllowed) {
    const turn = await takeTurn(followUp, reads < MAX_READS);
    if (turn.kind === "failed") {
      return { failure: turn.failure, badReplies: turn.failure.kind === "bad" ? badRepliesAllowed : badReplies };
    }
    followUp = { feedback: turn.feedback, wanted: [...new Set([...turn.wanted, ...followUp.wanted])] };
    switch (turn.kind) {
      case "sound":
        return { plan: await offerRemarks(turn.plan, followUp) };
      case "wantsArticles":
        reads++;
        break;
      case "refused":
        badReplies++;
        fault = turn.fault;
    }
  }
  return { failure: { kind: "bad", cause: fault }, badReplies };
}

function pagesAt({ project, pages }: Negotiation, paths: string[]): Page[] {
  return paths.flatMap((given) => findPage(pages, toArticlePath(project, given) ?? "") ?? []);
}

function findAsked(negotiation: Negotiation, paths: string[]): Turn {
  for (const given of paths) {
    if (!toArticlePath(negotiation.project, given) && given !== "index.md") negotiation.refuse(given);
  }
  const missing = paths.filter((given) => pagesAt(negotiation, [given]).length === 0);
  const feedback =
    missing.length > 0 ? frame("fault", clip(`No such article: ${missing.join(", ")}`, FEEDBACK_CHARS)) : "";
  return { kind: "wantsArticles", feedback, wanted: pagesAt(negotiation, paths) };
}

function correctedPages(negotiation: Negotiation, edits: Edit[]): Page[] {
  const corrections = edits.filter((edit) => "old" in edit || edit.op === "rename");
  const paths = corrections.flatMap((edit) => pathsOf(edit, negotiation.pages, edits));
  return [...new Set(pagesAt(negotiation, paths))];
}

/** A failure where an article is in a state that only a person can mend. */
function judgePlan(negotiation: Negotiation, given: Edit[], instructions: string): Turn {
  const { project, pages, notes, code } = negotiation;
  const check = (edits: Edit[]): Checked => {
    const edited = correctedPages(negotiation, edits);
    const provenance = readProvenance(project, edited);
    const stale = edited.length > 0 ? code.findStale(project, edited) : [];
    const byHand = (file: string, block: Block): string => dateByHand(project, file, block);
    return checkPlan({ wiki: project, pages, provenance, stale, instructions, dateByHand: byHand }, notes, edits);
  };
  const reply = (name: string, lines: string[]): string[] =>
    lines.length > 0 ? [frame(name, clip(lines.join("\n"), FEEDBACK_CHARS))] : [];
  const lastPlan = frame("plan", clip(JSON.stringify(given), PLAN_CHARS));
  const wanted = correctedPages(negotiation, given);
  try {
    const checked = check(given);
    for (const path of new Set(checked.refused)) negotiation.refuse(path);
    if (checked.faults.length > 0) {
      const fault = clip(`The plan was refused: ${checked.faults.join(" ")}`, FEEDBACK_CHARS);
      return { kind: "refused", feedback: [lastPlan, ...reply("fault", [fault])].join("\n"), wanted, fault };
    }
    const added = [...doubtsForCorrected(project, pages, notes, checked), ...symptomsForSkipped(pages, notes, checked)];
    const labelled = added.length > 0 ? check([...checked.edits, ...added]) : checked;
    const { edits, changes, written, hold, effects } = labelled.faults.length > 0 ? checked : labelled;
    const oldWording = findOldWording({ wiki: project, pages }, effects, changes);
    const open = oldWording.filter(({ locked }) => !locked).map(({ path, text }) => `${path}: ${text}`);
    const remarks = [...reply("elsewhere", open), ...reply("reasons", findDroppedReasons(effects))];
    const feedback = remarks.length > 0 ? [lastPlan, ...remarks].join("\n") : "";
    return { kind: "sound", feedback, wanted, plan: { edits, changes, written, hold, oldWording } };
  } catch (error) {
    if (error instanceof UserError) return { kind: "failed", failure: { kind: "bad", cause: error.message } };
    throw error;
  }
}
