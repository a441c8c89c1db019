// The text of the two articles after a move, before any link is rewritten.

import { stringify } from "yaml";
import { UserError } from "../../base/errors.ts";
import { groupBy } from "../../base/lists.ts";
import { oneLine } from "../../base/text.ts";
import { logsOfDays } from "../../project/logs.ts";
import { listArticleFiles, listLogs, readForEdit, readLogs, type WikiFiles } from "../../project/pages.ts";
import { type Block, parseArticle } from "../../wiki/article.ts";
import { checkMarkers } from "../../wiki/article-edit.ts";
import { displayPath, pageKey } from "../../wiki/layout.ts";
import { entriesOf } from "../../wiki/log.ts";
import { printOfHead } from "../../wiki/provenance.ts";
import { findSources, type Source } from "../../wiki/sources.ts";
import { isFootnote } from "./links.ts";
import type { Move } from "./request.ts";
import { type ArticleFile, compose, type Rewritten, rewrite } from "./rewrite.ts";
import { cutSection, joinArticle, joinSection } from "./sections.ts";

/** The `old` articles become the `rewritten` ones. `notes` are for the user. */
type Rearranged = { old: ArticleFile[]; rewritten: Rewritten[]; notes: string[] };

export function rearrange(wiki: WikiFiles, move: Move): Rearranged {
  const from = readArticle(wiki, move.from);
  if (!move.merge) checkFree(wiki, move);
  if (!move.merge && move.heading === undefined) {
    return { old: [from], rewritten: [{ ...rewrite(from), file: move.to }], notes: [] };
  }
  const into = move.merge ? readArticle(wiki, move.to) : undefined;
  const old = into ? [from, into] : [from];
  for (const { file, article } of old) checkMarkers(file, article);
  const result = { old, ...reshape(wiki, move, from, into) };
  checkNothingLost(result);
  return result;
}

function reshape(
  wiki: WikiFiles,
  { heading = "", to }: Move,
  from: ArticleFile,
  into?: ArticleFile,
): Omit<Rearranged, "old"> {
  if (into && heading === "") {
    const { joined, dropped } = joinArticle(from, into, sourcesOfHead(wiki, from));
    const note = (field: string): string => `${displayPath(wiki, to)} keeps its own value, not "${oneLine(field)}"`;
    return { rewritten: [joined], notes: dropped.map(note) };
  }
  const { rest, title, lines } = cutSection(from, heading, to, into ? 2 : 1);
  const head = ["---", stringify({ title }, { lineWidth: 0 }).trimEnd(), "---"].map((text) => ({ text }));
  const other = into ? joinSection(lines, into) : compose(to, [...head, ...lines], from.article);
  return { rewritten: [rest, other], notes: [] };
}

/** The entries from which compile wrote the title and summary. If one is forgotten, the summary must be found. */
function sourcesOfHead(wiki: WikiFiles, { article }: ArticleFile): Source[] {
  const sources = findSources(article.exact);
  const entries = entriesOf(readLogs(wiki, logsOfDays(listLogs(wiki), sources)).pages);
  const head = printOfHead(article.exact);
  const writers = entries.filter(({ written }) => written?.some(({ print }) => print === head));
  return sources.filter((source) => writers.some(({ id }) => id === source.id));
}

function readArticle(wiki: WikiFiles, file: string): ArticleFile {
  const exact = readForEdit(wiki, file);
  if (exact === null) throw new UserError(`${file} does not exist.`);
  return { file, article: parseArticle(exact) };
}

/** Two names that differ only in letter case would be one file on a teammate's machine. */
function checkFree(wiki: WikiFiles, { from, heading, to }: Move): void {
  const staying = listArticleFiles(wiki).filter((file) => file !== from || heading !== undefined);
  const taken = staying.find((file) => pageKey(file) === pageKey(to));
  if (taken)
    throw new UserError(`${displayPath(wiki, taken)} exists. Add --merge to join the two, or choose another name.`);
}

/** Each block must still be itself: a code fence that is left open, for one, would swallow what comes after it. */
function checkNothingLost({ old, rewritten }: Rearranged): void {
  const keyOf = ({ kind, curated, text }: Block): string => `${kind} ${curated} ${text.trim()}`;
  const now = rewritten.flatMap(({ article }) => article.blocks);
  const kept = groupBy(now, keyOf);
  for (const { file, article } of old) {
    const blocks = article.blocks.filter(({ kind, text }) => kind !== "heading" && !isFootnote(text));
    const lost = blocks.find((block) => !kept.get(keyOf(block))?.pop());
    if (!lost) continue;
    throw new UserError(
      `${file}:${lost.start + 1} would run into the text beside it, so nothing was moved. ` +
        "Look for a code fence or an HTML tag that is left open, or move it by hand.",
    );
  }
}
