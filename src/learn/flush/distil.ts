// Excerpt to notes: the model proposes them, and only those whose quote is in the excerpt are kept.

import * as z from "zod";
import promptEn from "../../../templates/en/flush.md?raw";
import promptRu from "../../../templates/ru/flush.md?raw";
import { frame } from "../../base/template.ts";
import { clip, lettersOf, oneLine } from "../../base/text.ts";
import { askModel } from "../../project/ask.ts";
import type { Caller } from "../../project/may-call.ts";
import type { Project } from "../../project/project.ts";
import type { Excerpt } from "../../project/state/queue.ts";
import type { Failure } from "../../project/state/retry.ts";
import type { Note } from "../../wiki/notes.ts";
import { NOTE_KINDS, NOTE_STATUSES } from "../../wiki/notes.ts";
import { findQuote } from "./quote.ts";

const PROMPTS = { en: promptEn, ru: promptRu };
const MAX_TITLE_CHARS = 80;

const replySchema = z.object({
  title: z.string().default(""),
  notes: z
    .array(
      z.object({
        kind: z.enum(NOTE_KINDS),
        status: z.enum(NOTE_STATUSES),
        text: z.string().min(1).max(2000),
        quote: z.string(),
      }),
    )
    .max(40),
});

export type Distilled = {
  title: string;
  notes: Note[];
  dropped: number;
  /** Set where there is no result, and the excerpt must be tried again. */
  failure?: Failure;
  badReplies: number;
  tokens: number;
  costUsd: number;
};

export async function distil(project: Project, excerpt: Excerpt, caller: Caller): Promise<Distilled> {
  const result: Distilled = { title: "", notes: [], dropped: 0, badReplies: 0, tokens: 0, costUsd: 0 };
  const dialogue = excerpt.messages.map(({ role, text }) => frame("message", text, { from: role }));
  const request = [`Excerpt of ${excerpt.date}:`, ...dialogue];
  let answered = false;
  let repair: string[] = [];
  for (let turn = 0; turn < project.config.maxFlushTurns; turn++) {
    const prompt = [...request, ...repair].join("\n");
    const answer = await askModel(project, {
      system: PROMPTS[project.config.language],
      prompt,
      schema: replySchema,
      caller,
    });
    result.tokens += answer.tokens;
    result.costUsd += answer.costUsd;
    if (answer.kind !== "ok") {
      if (answer.kind !== "bad") return { ...result, failure: answer };
      result.badReplies++;
      if (answered) continue;
      result.failure = answer;
      repair = [frame("fault", answer.cause)];
      continue;
    }
    const kept = result.notes.length;
    const unproven = answer.value.notes.filter(({ quote, text, ...note }) => {
      const holders = findQuote(quote, excerpt.messages);
      const byUser = holders.some(({ role }) => role === "user" || role === "command");
      const repeated = result.notes.some((other) => lettersOf(other.text) === lettersOf(text));
      if (holders.length > 0 && !repeated && lettersOf(text)) result.notes.push({ ...note, byUser, text });
      return holders.length === 0;
    });
    result.dropped = Math.max(unproven.length, result.dropped - (result.notes.length - kept));
    result.title ||= clip(oneLine(answer.value.title), MAX_TITLE_CHARS);
    result.failure = undefined;
    answered = true;
    if (unproven.length === 0) break;
    repair = [frame("unproven", JSON.stringify(unproven))];
  }
  return result;
}
