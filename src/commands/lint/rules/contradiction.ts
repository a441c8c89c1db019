// The one rule that asks the model. Code believes a contradiction only if both of its quotes are in the wiki.

import * as z from "zod";
import { chunkBySize } from "../../../base/lists.ts";
import { clip, count, lettersOf, oneLine } from "../../../base/text.ts";
import { believedDate } from "../../../base/time.ts";
import { askModel } from "../../../model/ask.ts";
import { prompt } from "../../../model/prompts.ts";
import type { LinkedPage } from "../../../project/graph.ts";
import { ENVELOPE_CHARS, MAX_REQUEST_CHARS, showPages } from "../../../recall/context.ts";
import { findQuote } from "../../../text/quotes.ts";
import { displayPath, isIndex, type Page, type Wiki } from "../../../wiki/layout.ts";
import { findSources, stripSources } from "../../../wiki/sources.ts";
import type { Fault, LintInput } from "../findings.ts";

/** `incomplete` says what was not compared; `failed`, that a call failed. */
type Compared = { faults: Fault[]; incomplete?: string; failed?: boolean };

const MAX_CALLS = 10;
const ARTICLE_CHARS = 25_000;
const FRAME_CHARS = 200;
const MIN_QUOTE_LETTERS = 8;
const MAX_QUOTE_CHARS = 120;
const MAX_REASON_CHARS = 300;

const claim = z.object({ path: z.string(), quote: z.string() });
const pair = z.object({ first: claim, second: claim, reason: z.string() });
const replySchema = z.object({ contradictions: z.array(pair).default([]) });

export async function findContradictions(input: LintInput, onProgress: (message: string) => void): Promise<Compared> {
  const { project } = input;
  const system = prompt("contradiction", project.config.language);
  const room = MAX_REQUEST_CHARS - ENVELOPE_CHARS - system.length;
  const faults: Fault[] = [];
  let waiting = input.articles.length > 0 ? newestFirst(input.pages) : [];
  for (let call = 1; waiting.length > 0 && call <= MAX_CALLS; call++) {
    onProgress(`Looking for contradictions: ${count(waiting.length, "page")} to go`);
    const { text, shown } = showPages(firstBatch(byRelation(waiting), room), "", room, () => ARTICLE_CHARS);
    const reply = await askModel(project, { system, prompt: `Pages to compare:\n${text}`, schema: replySchema });
    if (reply.kind !== "ok") {
      const incomplete = `${count(waiting.length, "page")} not checked for contradictions. ${reply.cause}`;
      return { faults, incomplete, failed: reply.kind !== "absent" };
    }
    faults.push(...reply.value.contradictions.flatMap((each) => checkContradiction(project, shown, each)));
    waiting = waiting.filter((page) => !shown.includes(page));
  }
  const left = `${count(waiting.length, "page")} not checked for contradictions: a run makes at most ${MAX_CALLS} model calls, and starts with what changed last.`;
  return { faults, incomplete: waiting.length > 0 ? left : undefined };
}

function checkContradiction(wiki: Wiki, shown: Page[], { first, second, reason }: z.infer<typeof pair>): Fault[] {
  const [here, there] = [first, second].map((each) => findClaim(shown, each));
  if (!here || !there || (here.file === there.file && here.line === there.line)) return [];
  const other = `${displayPath(wiki, there.file)}:${there.line} ("${clip(oneLine(second.quote), MAX_QUOTE_CHARS)}")`;
  const message = `This may contradict ${other}. ${clip(oneLine(reason), MAX_REASON_CHARS)} Correct the wrong one.`;
  return [{ ...here, message }];
}

/** No page is cut short just to fill a request. */
function firstBatch(pages: LinkedPage[], room: number): LinkedPage[] {
  const sizeOf = ({ text }: Page): number => Math.min(ARTICLE_CHARS, stripSources(text).length + FRAME_CHARS);
  return chunkBySize(pages, { sizeOf, maxSize: room })[0] ?? [];
}

function newestFirst(pages: LinkedPage[]): LinkedPage[] {
  const newestOf = ({ text }: Page): number =>
    Math.max(0, ...findSources(text).map(({ date }) => Date.parse(believedDate(date)) || 0));
  const dated = pages.map((page) => ({ page, newest: newestOf(page) }));
  return dated.sort((a, b) => b.newest - a.newest).map(({ page }) => page);
}

/** Each page is followed by those that are linked with it, nearest first. The index, which links all, joins none. */
function byRelation(pages: LinkedPage[]): LinkedPage[] {
  const left = new Set(pages);
  return pages.flatMap((seed) => {
    const group = left.delete(seed) ? [seed] : [];
    for (const page of group) {
      if (!isIndex(page)) group.push(...[...page.to, ...page.from].filter((other) => left.delete(other)));
    }
    return group;
  });
}

/** The line on which a quote starts, whatever its markup and wrapping. */
function findClaim(pages: Page[], { path, quote }: z.infer<typeof claim>): { file: string; line: number } | undefined {
  const page = pages.find((each) => each.path === path);
  if (!page || lettersOf(quote).length < MIN_QUOTE_LETTERS) return undefined;
  const index = findQuote(page.text.replace(/.+/g, stripSources), quote);
  return index < 0 ? undefined : { file: page.file, line: index + 1 };
}
