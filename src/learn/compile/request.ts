// The request for one batch. Its size follows the notes, not the wiki.
import promptEn from "../../../templates/en/compile.md?raw";
import promptRu from "../../../templates/ru/compile.md?raw";
import { frame } from "../../base/template.ts";
import { clip, takeFitting } from "../../base/text.ts";
import type { Language } from "../../project/config.ts";
import { ENVELOPE_CHARS, listPages, MAX_REQUEST_CHARS, orderPages, showPages } from "../../recall/context.ts";
import type { Page } from "../../wiki/layout.ts";
import type { BatchNote } from "./plan.ts";

/** `wanted` are articles that the model asked to see; `feedback` is framed text on its last plan. */
export type BuildRequest = (wanted: Page[], feedback: string) => { system: string; prompt: string };

const PROMPTS = { en: promptEn, ru: promptRu };
const LIST_CHARS = 7000;
const STALE_CHARS = 1500;
const FIRST_NOTE_ARTICLES_CHARS = 19_000;
const FURTHER_NOTE_ARTICLES_CHARS = 5000;
const FOUND_ARTICLE_CHARS = 6000;
export const WANTED_ARTICLE_CHARS = 30_000;
const MAX_QUERY_CHARS = 3000;

export function prepareRequest(
  language: Language,
  pages: Page[],
  notes: BatchNote[],
  staleIn: (shown: Page[]) => string[],
): BuildRequest {
  const system = PROMPTS[language];
  const queries = notes.map(({ text }) => clip(text, MAX_QUERY_CHARS));
  const { ordered, matched } = orderPages(pages, queries);
  const framed = notes.map(({ kind, status, byUser, text, entry }, index) =>
    frame("note", text, { n: String(index + 1), date: entry.date, kind, status, ...(byUser && { from: "user" }) }),
  );
  const head = ["Notes to work into the wiki:", ...framed, listPages(ordered, LIST_CHARS)].join("\n");
  const share = FIRST_NOTE_ARTICLES_CHARS + FURTHER_NOTE_ARTICLES_CHARS * (notes.length - 1);
  // A small wiki is shown whole: a note may correct an article with which it shares no word.
  const small = pages.reduce((sum, { text }) => sum + text.length, 0) < share;

  return (wanted, feedback) => {
    const room = MAX_REQUEST_CHARS - ENVELOPE_CHARS - STALE_CHARS - system.length - head.length - feedback.length;
    const { text, shown } = showPages(
      [...new Set([...wanted, ...(small ? ordered : ordered.slice(0, matched))])],
      queries.join("\n"),
      wanted.length > 0 ? room : Math.min(room, share),
      (page) =>
        wanted.includes(page)
          ? Math.min(WANTED_ARTICLE_CHARS, room / wanted.length)
          : small
            ? share
            : FOUND_ARTICLE_CHARS,
    );
    const stale = takeFitting(staleIn(shown), STALE_CHARS - 100).join("\n");
    return { system, prompt: [head, text, stale && frame("stale", stale), feedback].filter(Boolean).join("\n") };
  };
}
