// The request for one batch. Its size follows the notes, not the wiki.

import { clip, frame, takeFitting, toLf } from "../../base/text.ts";
import { defaultBranch } from "../../git/branches.ts";
import { currentBranch } from "../../git/head.ts";
import { readFileAt } from "../../git/revisions.ts";
import type { GitPlace } from "../../git/run.ts";
import { prompt } from "../../model/prompts.ts";
import type { Language } from "../../project/config.ts";
import { readPages, type WikiFiles } from "../../project/pages.ts";
import { ENVELOPE_CHARS, listPages, MAX_REQUEST_CHARS, orderPages, showPages } from "../../recall/context.ts";
import type { Page } from "../../wiki/layout.ts";
import type { StaleReason } from "../code-checks.ts";
import { withAges } from "./line-dates.ts";
import type { BatchNote } from "./plan.ts";

/** `wanted` are articles that the model asked to see; `feedback` is framed text on its last plan. */
export type BuildRequest = (wanted: Page[], feedback: string) => { system: string; prompt: string };

const LIST_CHARS = 7000;
const INSTRUCTIONS_CHARS = 5000;
/** No request has room for more. */
const MAX_SHOWN_ARTICLES = 100;
const FIRST_NOTE_ARTICLES_CHARS = 19_000;
const FURTHER_NOTE_ARTICLES_CHARS = 5000;
const FOUND_ARTICLE_CHARS = 6000;
export const WANTED_ARTICLE_CHARS = 30_000;
const MAX_QUERY_CHARS = 3000;

export function prepareRequest(
  language: Language,
  pages: Page[],
  notes: BatchNote[],
  staleIn: (shown: Page[]) => StaleReason[],
  instructions = "",
): BuildRequest {
  const system = prompt("compile", language);
  const queries = notes.map(({ text }) => clip(text, MAX_QUERY_CHARS));
  const { ordered, matched } = orderPages(pages, queries);
  const framed = notes.map(frameNote);
  const known = instructions ? [frame("instructions", fitInstructions(instructions, queries))] : [];
  const head = ["Notes to work into the wiki:", ...framed, ...known, listPages(ordered, LIST_CHARS)].join("\n");
  const share = FIRST_NOTE_ARTICLES_CHARS + FURTHER_NOTE_ARTICLES_CHARS * (notes.length - 1);
  // A small wiki is shown whole: a note may correct an article with which it shares no word.
  const small = pages.reduce((sum, { text }) => sum + text.length, 0) < share;

  const likely = ordered.slice(0, Math.min(MAX_SHOWN_ARTICLES, small ? ordered.length : matched));
  const likelyStale = staleIn(likely);

  return (wanted, feedback) => {
    const room = MAX_REQUEST_CHARS - ENVELOPE_CHARS - system.length - head.length - feedback.length;
    const further = wanted.filter((page) => !likely.includes(page));
    const stale = [...likelyStale, ...(further.length > 0 ? staleIn(further) : [])];
    const roomFor = ({ path }: Page): number => {
      if (wanted.some((page) => page.path === path)) return Math.min(WANTED_ARTICLE_CHARS, room / wanted.length);
      return small ? share : FOUND_ARTICLE_CHARS;
    };
    const shown = [...new Set([...wanted, ...likely])].map((page) => withAges(page, stale));
    const { text } = showPages(shown, queries.join("\n"), wanted.length > 0 ? room : Math.min(room, share), roomFor);
    return { system, prompt: [head, text, feedback].filter(Boolean).join("\n") };
  };
}

function frameNote({ kind, status, byUser, corrects, correctsLines, text, entry }: BatchNote, index: number): string {
  const branch = entry.meta?.branch;
  const more = {
    ...(byUser && { from: "user" }),
    ...(branch && { branch }),
    ...((corrects || correctsLines) && { corrects: "true" }),
  };
  return frame("note", text, { n: String(index + 1), date: entry.date, kind, status, ...more });
}

/** What every session reads anyway, so that the wiki need not repeat it. Another branch's copy may never be merged. */
export function readInstructions(project: WikiFiles & GitPlace): string {
  const base = defaultBranch(project);
  const read = (name: string): string | undefined => {
    if (base && base.name !== currentBranch(project)) return readFileAt(project, base.commit, name);
    // A symlink could lead anywhere.
    const isPlain = project.files.info(name)?.kind === "file" && project.files.resolve(name) === name;
    return isPlain ? readPages(project, project.root, [name]).pages[0]?.text : undefined;
  };
  const texts = ["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"].map((name) => toLf(read(name) ?? ""));
  return [...new Set(texts)].join("\n\n").trim();
}

/** Of a long text, the lines that are most like the notes. */
function fitInstructions(instructions: string, queries: string[]): string {
  if (instructions.length <= INSTRUCTIONS_CHARS) return instructions;
  const texts = instructions.split("\n").map((text) => clip(text, INSTRUCTIONS_CHARS / 10));
  const lines = texts.map((text) => ({ path: "", file: "", text }));
  const { ordered, matched } = orderPages(lines, queries);
  const best = ordered.slice(0, matched).map(({ text }) => text);
  const kept = new Set(ordered.slice(0, takeFitting(best, INSTRUCTIONS_CHARS).length));
  return lines.flatMap((line) => (kept.has(line) ? line.text : [])).join("\n");
}
