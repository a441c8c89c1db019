// The exchange with the model over one batch: it may ask to read more, and its plan goes back until it is sound.
import { UserError } from "../../base/errors.ts";
import { frame } from "../../base/template.ts";
import { clip } from "../../base/text.ts";
import type { Answer, Failure, Question } from "../../project/ask.ts";
import type { Language } from "../../project/config.ts";
import type { Change } from "../../project/state/journal.ts";
import type { Page } from "../../wiki/layout.ts";
import { checkPlan, type Workspace } from "./check.ts";
import { findOldWording, type OldWording } from "./old-wording.ts";
import { toArticlePath } from "./paths.ts";
import { type BatchNote, type Edit, planSchema } from "./plan.ts";
import { prepareRequest } from "./request.ts";

export type Planned = { kind: "planned"; edits: Edit[]; changes: Change[]; leftovers: OldWording[] };
/** `failures` counts the bad replies. `outdated` means that a file changed during a call. */
export type Outcome = Planned | { kind: "outdated" } | (Failure & { failures: number });
export type Exchange = {
  language: Language;
  ask: <T>(question: Question<T>) => Promise<Answer<T>>;
  refuse: (path: string) => void;
  staleIn: (shown: Page[]) => string[];
  maxFailures: number;
};

const MAX_READS = 3;
const PLAN_CHARS = 9000;
const FEEDBACK_CHARS = 3000;

export async function planBatch(workspace: Workspace, notes: BatchNote[], exchange: Exchange): Promise<Outcome> {
  const build = prepareRequest(exchange.language, workspace.pages, notes, exchange.staleIn);
  const pagesAt = (paths: string[]): Page[] => {
    const real = paths.map((given) => toArticlePath(workspace.wiki, given));
    return workspace.pages.filter((page) => real.includes(page.path));
  };
  let wanted: Page[] = [];
  let feedback = "";
  let cause = "";
  let reads = 0;
  let failures = 0;
  /** A sound plan that went back only to be shown the leftovers. It stands unless a better one comes. */
  let sound: Planned | undefined;

  while (failures < exchange.maxFailures) {
    const answer = await exchange.ask({ ...build(wanted, feedback), schema: planSchema });
    if (answer.kind !== "ok") {
      if (sound || answer.kind !== "bad") return sound ?? { ...answer, failures };
      failures++;
      cause = answer.cause;
      feedback = frame("fault", cause);
      continue;
    }
    const { read, edits } = answer.value;
    for (const given of read) if (!toArticlePath(workspace.wiki, given) && given !== "index.md") exchange.refuse(given);
    if (!sound && edits.length === 0 && read.length > 0 && reads++ < MAX_READS) {
      wanted = [...new Set([...pagesAt(read), ...wanted])];
      const missing = read.filter((given) => pagesAt([given]).length === 0);
      feedback =
        missing.length > 0 ? frame("fault", clip(`No such article: ${missing.join(", ")}`, FEEDBACK_CHARS)) : "";
      continue;
    }

    let checked: ReturnType<typeof checkPlan>;
    try {
      checked = checkPlan(workspace, notes, edits);
    } catch (error) {
      if (error instanceof UserError)
        return sound ?? { kind: "bad", cause: error.message, failures: exchange.maxFailures };
      throw error;
    }
    for (const given of new Set(checked.refused)) exchange.refuse(given);
    if (checked.outdated) return { kind: "outdated" };
    const plan = frame("plan", clip(JSON.stringify(edits), PLAN_CHARS));
    wanted = [...new Set([...pagesAt(edits.flatMap((edit) => (edit.op === "replace" ? edit.path : []))), ...wanted])];
    if (checked.faults.length > 0) {
      if (sound) return sound;
      failures++;
      cause = clip(`The plan was refused: ${checked.faults.join(" ")}`, FEEDBACK_CHARS);
      feedback = `${plan}\n${frame("fault", cause)}`;
      continue;
    }
    const planned: Planned = {
      kind: "planned",
      edits,
      changes: checked.changes,
      leftovers: findOldWording(workspace, edits, checked.changes),
    };
    const open = planned.leftovers.filter(({ locked }) => !locked).map(({ path, text }) => `${path}: ${text}`);
    if (sound || open.length === 0) return planned;
    sound = planned;
    feedback = `${plan}\n${frame("elsewhere", clip(open.join("\n"), FEEDBACK_CHARS))}`;
  }
  return { kind: "bad", cause, failures };
}
