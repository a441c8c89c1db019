// The exchange with the model over one batch: it may ask to read more, and its plan goes back until it is sound.

import { UserError } from "../../base/errors.ts";
import { frame } from "../../base/template.ts";
import { clip } from "../../base/text.ts";
import type { Answer, Question } from "../../model/ask.ts";
import type { Failure } from "../../model/retry.ts";
import { toArticlePath } from "../../project/article-path.ts";
import { readProvenance } from "../../project/articles.ts";
import type { Project } from "../../project/project.ts";
import { findPage, type Page } from "../../wiki/layout.ts";
import type { CodeChecks, StaleReason } from "../code-checks.ts";
import { type Checked, checkPlan } from "./check.ts";
import { findOldWording, type OldWording } from "./old-wording.ts";
import { type BatchNote, type Edit, planSchema } from "./plan.ts";
import { prepareRequest, readInstructions } from "./request.ts";
import { pathsOf } from "./targets.ts";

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
/** What comes of one reply. `feedback` goes into the next request, with the articles that are `wanted`. */
type Verdict = { feedback: string; wanted: Page[]; plan?: SoundPlan; fault?: string };

const MAX_READS = 3;
const PLAN_CHARS = 9000;
const FEEDBACK_CHARS = 3000;

export async function planBatch(negotiation: Negotiation): Promise<BatchOutcome> {
  const { project, pages, notes, badRepliesAllowed } = negotiation;
  const staleIn = (shown: Page[]): StaleReason[] => negotiation.code.findStale(project, shown);
  const instructions = readInstructions(project);
  const build = prepareRequest(project.config.language, pages, notes, staleIn, instructions);
  let last: Verdict = { feedback: "", wanted: [] };
  let readsLeft = MAX_READS;
  let badReplies = 0;

  /** A failure ends the exchange. A bad reply does not, so it comes back as a verdict. */
  const takeTurn = async (): Promise<Verdict | Failure> => {
    const answer = await negotiation.ask({ ...build(last.wanted, last.feedback), schema: planSchema });
    if (answer.kind === "bad")
      return { ...last, feedback: frame("fault", answer.cause), plan: undefined, fault: answer.cause };
    if (answer.kind !== "ok") return answer;
    const { read, edits } = answer.value;
    const asked = findAsked(negotiation, read);
    const onlyReads = edits.length === 0 && read.length > 0 && !last.plan && readsLeft-- > 0;
    const verdict = onlyReads ? asked : judgePlan(negotiation, edits, instructions);
    return "cause" in verdict ? verdict : { ...verdict, wanted: [...new Set([...verdict.wanted, ...last.wanted])] };
  };

  while (badReplies < badRepliesAllowed) {
    const next = await takeTurn();
    // A sound plan goes back only to be shown the old wording. It stands unless a better one comes.
    if (last.plan) return { plan: planOf(next) ?? last.plan };
    if ("cause" in next) return { failure: next, badReplies: next.kind === "bad" ? badRepliesAllowed : badReplies };
    if (next.plan && !next.feedback) return { plan: next.plan };
    if (next.fault) badReplies++;
    last = next;
  }
  return { failure: { kind: "bad", cause: last.fault ?? "" }, badReplies };
}

const planOf = (next: Verdict | Failure): SoundPlan | undefined => ("plan" in next ? next.plan : undefined);

function pagesAt({ project, pages }: Negotiation, paths: string[]): Page[] {
  return paths.flatMap((given) => findPage(pages, toArticlePath(project, given) ?? "") ?? []);
}

function findAsked(negotiation: Negotiation, paths: string[]): Verdict {
  for (const given of paths) {
    if (!toArticlePath(negotiation.project, given) && given !== "index.md") negotiation.refuse(given);
  }
  const missing = paths.filter((given) => pagesAt(negotiation, [given]).length === 0);
  const feedback =
    missing.length > 0 ? frame("fault", clip(`No such article: ${missing.join(", ")}`, FEEDBACK_CHARS)) : "";
  return { feedback, wanted: pagesAt(negotiation, paths) };
}

/** A failure where an article is in a state that only a person can mend. */
function judgePlan(negotiation: Negotiation, edits: Edit[], instructions: string): Verdict | Failure {
  const { project, pages, notes } = negotiation;
  const corrections = edits.filter((edit) => "old" in edit || edit.op === "rename");
  const wanted = [
    ...new Set(
      pagesAt(
        negotiation,
        corrections.flatMap((edit) => pathsOf(edit, pages, edits)),
      ),
    ),
  ];
  const workspace = {
    wiki: project,
    pages,
    provenance: readProvenance(project, wanted),
    stale: wanted.length > 0 ? negotiation.code.findStale(project, wanted) : [],
    instructions,
  };
  let checked: Checked;
  try {
    checked = checkPlan(workspace, notes, edits);
  } catch (error) {
    if (error instanceof UserError) return { kind: "bad", cause: error.message };
    throw error;
  }
  const { changes, written, hold, faults, refused } = checked;
  for (const given of new Set(refused)) negotiation.refuse(given);
  const reply = (name: string, text: string): string =>
    `${frame("plan", clip(JSON.stringify(edits), PLAN_CHARS))}\n${frame(name, clip(text, FEEDBACK_CHARS))}`;
  if (faults.length > 0) {
    const fault = clip(`The plan was refused: ${faults.join(" ")}`, FEEDBACK_CHARS);
    return { feedback: reply("fault", fault), wanted, fault };
  }
  const oldWording = findOldWording(workspace, checked.effects, changes);
  const open = oldWording.filter(({ locked }) => !locked).map(({ path, text }) => `${path}: ${text}`);
  const feedback = open.length > 0 ? reply("elsewhere", open.join("\n")) : "";
  return { feedback, wanted, plan: { edits: checked.edits, changes, written, hold, oldWording } };
}
