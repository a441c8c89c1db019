import path from "node:path";
import { type Change, isRealChange } from "../../base/changes.ts";
import { UserError } from "../../base/errors.ts";
import { relativePath } from "../../base/files.ts";
import { count, spliceAll } from "../../base/text.ts";
import { findInTracked } from "../../git/work-tree.ts";
import { changesToRedraft, readDrafts } from "../../history/drafts.ts";
import {
  editFile,
  listArticleFiles,
  listArticles,
  listLogs,
  type ReadPages,
  readForEdit,
  readLogs,
  readPages,
  treePath,
  type WikiFiles,
  withChanges,
} from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { articleOf, parseArticle } from "../../wiki/article.ts";
import { replaceStretches } from "../../wiki/article-edit.ts";
import { displayPath, isMemory, pageKey } from "../../wiki/layout.ts";
import { parseLog } from "../../wiki/log.ts";
import { renderComment } from "../../wiki/log-comments.ts";
import { insertMarks } from "../../wiki/log-edit.ts";
import { actionOf, carryOut, colourDiff, diffOf, UNDO_HINT } from "../changes.ts";
import { type Call, currentProject, type Result, requireWiki } from "../command.ts";
import type { Line } from "../output.ts";
import { followGuards, type Relinked, type Relocation, readNames, relink } from "./links.ts";
import { rearrange } from "./rearrange.ts";
import { type Move, readMove } from "./request.ts";
import { type ArticleFile, rewrite } from "./rewrite.ts";
import { checkDefinitions } from "./sections.ts";

export async function run(call: Call<{ merge?: boolean; dryRun?: boolean }>): Promise<Result> {
  const [from = "", to = ""] = call.args;
  const { dryRun = false, merge = false } = call.flags;
  const project = requireWiki(currentProject(call));
  const move = readMove(project, { from, to, merge, cwd: call.cwd });
  const plan = await carryOut(call, project, "mv", () => planMove(project, move));

  const names = { from: displayPath(project, move.from), heading: move.heading, to: displayPath(project, move.to) };
  const changes = plan.changes.map((change) => ({ ...diffOf(project.root, change), action: actionOf(change) }));
  const notes = [...plan.notes, ...notesOnOutside(project, move)];
  const what = `${names.from}${move.heading ? `#${move.heading}` : ""} ${merge ? "into" : "to"} ${names.to}`;
  const links = count(plan.links, "link");
  const lines: Line[] = [
    ...changes.flatMap(({ action, path, diff }) => (dryRun ? colourDiff(diff) : `${action} ${path}`)),
    ...notes.map((note) => `note: ${note}.`),
    dryRun
      ? `Would ${merge ? "merge" : "move"} ${what}, and rewrite ${links}. Nothing was written.`
      : `${merge ? "Merged" : "Moved"} ${what}, and rewrote ${links}. ${UNDO_HINT}`,
  ];
  return { value: { ...names, merge, dryRun, links: plan.links, changes, notes }, lines };
}

/** cwm writes only the wiki and the logs, so it names each other tracked file that holds the article's old path. */
function notesOnOutside(project: Project, { from, heading }: Move): string[] {
  const wanted = relativePath(path.dirname(project.knowledgeDir), from) + (heading ? "#" : "");
  const outside = findInTracked(project, wanted).filter(
    ({ file }) => !isMemory(project, path.join(project.root, file)),
  );
  return outside.map(({ file, line }) => `${file}:${line} names ${wanted}, and is outside the wiki. Check it by hand`);
}

// The plan of `cwm mv`: the two articles, every page and log that links them, and the drafts.

/** `links` counts those that were rewritten. `notes` say what the user should look at. */
type MovePlan = { changes: Change[]; links: number; notes: string[] };
type Outcome = Relinked & { file: string };

const MAX_BYTES = 20_000_000;
const MAY_LINK = /\[\[|\]\(|\]:|^---|(?:href|src)=/im;

export function planMove(wiki: WikiFiles, move: Move): MovePlan {
  const plan = planFiles(wiki, move, listLogs(wiki, "archived"));
  return { ...plan, changes: [...plan.changes, ...changesToDrafts(wiki, move)].filter(isRealChange) };
}

function planFiles(wiki: WikiFiles, move: Move, logs: string[]): MovePlan {
  const { old, rewritten, notes } = rearrange(wiki, move);
  const gone = old.filter(({ file }) => !rewritten.some((each) => each.file === file));
  const removals = gone.map(({ file }) => editFile(wiki, file, () => null));
  // Where the disk ignores letter case, the new name may still find the old file.
  const isRecased = pageKey(move.to) === pageKey(move.from) && !move.merge;
  const free = isRecased ? withChanges(wiki, [{ file: move.to, before: null, after: null }]) : wiki;
  const moved = withChanges(wiki, [...removals, editFile(free, move.to, () => "")]);
  const relocation = { before: readNames(wiki), after: readNames(moved), old, rewritten, heir: move.to };

  const own = rewritten.map((text): Outcome => {
    const relinked = relink(relocation, text);
    checkDefinitions(parseArticle(relinked.exact), text.origins);
    return { ...relinked, file: text.file };
  });
  const pages = readOtherPages(wiki, [move.from, move.to]);
  const logPages = readLogs(wiki, logs, MAX_BYTES);
  const [inPages, inLogs] = [relinkAll(relocation, pages), relinkAll(relocation, logPages)];
  const outcomes = [...own, ...inPages, ...inLogs];
  const texts = withGuardsMoved(wiki, gone, move.to, [...own, ...inPages], pages);
  const unread = [...pages.skipped, ...logPages.skipped];
  return {
    changes: [
      ...removals,
      ...texts.map(({ file, exact }) => editFile(free, file, () => exact)),
      ...inLogs.map(({ file, exact }) => editFile(wiki, file, (log) => keepEntries(file, log ?? "", exact))),
    ],
    links: outcomes.reduce((sum, { changed }) => sum + changed, 0),
    notes: [
      ...notes,
      ...gone.flatMap(({ file }) => notesOnSymlinks(wiki, file, move.to)),
      ...outcomes.flatMap((outcome) => notesOn(wiki, outcome)),
      ...unread.map(({ file, reason }) => `${displayPath(wiki, file)} was not checked for links: ${reason}`),
    ],
  };
}

type Exact = { file: string; exact: string };

/** The `changed` pages, and any other in which a guard names an article that is `gone`. */
function withGuardsMoved(
  wiki: WikiFiles,
  gone: ArticleFile[],
  heir: string,
  changed: Exact[],
  { pages }: ReadPages,
): Exact[] {
  const names = gone.map(({ file }) => treePath(wiki, file));
  const movedTo = (name: string): string | undefined => (names.includes(name) ? treePath(wiki, heir) : undefined);
  const follow = ({ file, exact }: Exact): Exact => {
    const article = names.some((name) => exact.includes(name)) ? parseArticle(exact) : undefined;
    return { file, exact: article ? replaceStretches(article, followGuards(article, movedTo)) : exact };
  };
  const others = pages.flatMap(({ file, exact = "" }) => {
    const followed = follow({ file, exact });
    return followed.exact === exact || changed.some((each) => each.file === file) ? [] : followed;
  });
  return [...changed.map(follow), ...others];
}

/** With the index and a `log.md`. A symlink is left to the page that it leads to. */
function readOtherPages(wiki: WikiFiles, but: string[]): ReadPages {
  const names = wiki.files.list(treePath(wiki, wiki.knowledgeDir)).map(({ name }) => name);
  const paths = [...listArticles(wiki), ...names.filter((name) => /^(?:index|log)\.md$/i.test(name))];
  const isWanted = (file: string): boolean =>
    !but.includes(file) && wiki.files.info(treePath(wiki, file))?.kind === "file";
  const wanted = paths.filter((relative) => isWanted(path.join(wiki.knowledgeDir, relative)));
  return readPages(wiki, wiki.knowledgeDir, wanted, MAX_BYTES);
}

/** Only the pages in which a link is out of date. */
function relinkAll(relocation: Relocation, { pages }: ReadPages): Outcome[] {
  return pages.flatMap((page) => {
    if (!MAY_LINK.test(page.text)) return [];
    const article = { ...articleOf(page), exact: page.exact ?? page.text };
    const relinked = relink(relocation, rewrite({ file: page.file, article }));
    return relinked.changed + relinked.stuck.length > 0 ? { ...relinked, file: page.file } : [];
  });
}

function notesOn(wiki: WikiFiles, { file, curated, stuck }: Outcome): string[] {
  const shown = displayPath(wiki, file);
  return [
    ...curated.map(({ line }) => `${shown}:${line} is curated, and the target of a link in it has followed`),
    ...stuck.map(({ line }) => `${shown}:${line} has a link whose target is on another line. Correct it by hand`),
  ];
}

/** cwm writes no symlink, so it names each one that is left leading nowhere. */
function notesOnSymlinks(wiki: WikiFiles, gone: string, heir: string): string[] {
  const leadsThere = (name: string): boolean =>
    wiki.files.info(name)?.kind === "link" && wiki.files.resolve(name) === treePath(wiki, gone);
  const articles = listArticleFiles(wiki).map((file) => treePath(wiki, file));
  const cure = `Point it at ${displayPath(wiki, heir)} by hand`;
  return articles.filter(leadsThere).map((name) => `${name} is a symlink to the old path. ${cure}`);
}

/** A draft is two texts, its base and its proposal. The same move is made on each. */
function changesToDrafts(wiki: WikiFiles, move: Move): Change[] {
  const drafts = readDrafts(wiki)?.drafts ?? [];
  if (drafts.length === 0) return [];
  const bases = drafts.map((draft) => ({ ...draft, after: draft.before }));
  const [before, after] = [movedWith(wiki, bases, move), movedWith(wiki, drafts, move)];
  const pair = [move.from, move.to];
  const redraft = (file: string): Change => ({
    file,
    before: readForEdit(before, file),
    after: readForEdit(after, file),
  });
  return changesToRedraft(wiki, ({ file }) =>
    pair.includes(file) ? pair.map(redraft).filter(isRealChange) : redraft(file),
  );
}

function movedWith(wiki: WikiFiles, texts: Change[], move: Move): WikiFiles {
  const other = withChanges(wiki, texts);
  try {
    return withChanges(other, planFiles(other, move, []).changes);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(`A draft is in the way. Settle it with cwm review first. With the drafts: ${error.message}`);
  }
}

/** `after` is the log with other targets in its links. Each entry that this rewords keeps its id and its marks. */
function keepEntries(file: string, before: string, after: string): string {
  const old = new Map(parseLog(file, before).map((entry) => [entry.start, entry]));
  const splices = parseLog(file, after).flatMap((entry) => {
    const was = old.get(entry.start);
    if (!was || was.wording === entry.wording) return [];
    return insertMarks(was, [renderComment("relinked", { hash: was.hash, was: was.wording, text: entry.wording })]);
  });
  return spliceAll(after, splices);
}
