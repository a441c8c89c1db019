import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import style from "../../../templates/view.css?raw";
import shell from "../../../templates/view.html?raw";
import { UserError } from "../../base/errors.ts";
import { relativePath, writeAtomic } from "../../base/files.ts";
import { groupBy } from "../../base/lists.ts";
import { count, fill } from "../../base/text.ts";
import { localDate, localTime } from "../../base/time.ts";
import { findStale } from "../../code/stale.ts";
import { type Draft, readDrafts } from "../../history/drafts.ts";
import { readWiki } from "../../project/articles.ts";
import { type LinkedPage, linkPages } from "../../project/graph.ts";
import { readEntries } from "../../project/logs.ts";
import type { Project } from "../../project/project.ts";
import { ensureState, viewPath } from "../../project/state.ts";
import { previewStart } from "../../recall/start/preview.ts";
import { articleOf } from "../../wiki/article.ts";
import { describePage } from "../../wiki/frontmatter.ts";
import { displayPath, isIndex, type Page, type Wiki } from "../../wiki/layout.ts";
import { type Entry, isRetracted, type LoggedNote } from "../../wiki/log.ts";
import { findSources } from "../../wiki/sources.ts";
import { diffOf } from "../changes.ts";
import { type Call, currentProject, type Result, requireWiki } from "../command.ts";
import { createFates, findCorrections, newestFirst, whereItWent } from "../log.ts";
import script from "./browser/main.ts?bundle";
import type { ViewData, ViewDraft, ViewEntry, ViewPage } from "./data.ts";
import { createFollow, type Follow } from "./follow.ts";
import { render, renderBadge, renderLine } from "./render.ts";

export function run(call: Call<{ out?: string }>): Result {
  call.progress("Rendering the wiki");
  const project = requireWiki(currentProject(call));
  const { out } = call.flags;
  const file = out === undefined ? viewPath(project) : path.resolve(call.cwd, out);
  if (!/\.html?$/i.test(file) && fs.existsSync(file)) {
    throw new UserError(`${file} exists, and is not an HTML file. Give --out a name that ends in .html.`);
  }
  if (out === undefined) ensureState(project);
  const data = collect(project);
  writeAtomic(file, pageFor(data));
  for (const caveat of data.caveats) call.warn(caveat);
  const [articles, entries] = [data.pages.length - Number(data.index >= 0), data.entries.length];
  const wrote = `Wrote ${count(articles, "article")} and ${count(entries, "entry", "entries")}. Open this in a browser:`;
  const value = { path: file, articles, entries, drafts: data.drafts.length };
  return { value, lines: [wrote, pathToFileURL(file).href] };
}

function pageFor(data: ViewData): string {
  // Should the rendering ever let markup through, this policy still runs no script but ours, and loads nothing.
  const allow = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  const policy = `default-src 'none'; script-src ${allow(script)}; style-src ${allow(style)}; img-src data:; base-uri 'none'; form-action 'none'`;
  // In a script element only these two can end the data, or hide its end.
  const json = JSON.stringify(data).replace(/<(?=\/script|!--)/gi, "\\u003c");
  return fill(shell, { policy, style, script, data: json });
}

/** What the view shows. Personal memory, raw logs and whatever was retracted stay out. */
function collect(project: Project): ViewData {
  const now = new Date();
  const logs = readEntries(project);
  const entries = newestFirst(logs.entries);
  const read = readWiki(project);
  const { pages, resolve } = linkPages(project, read);
  const { stale, incomplete } = findStale(project, pages);
  const drafts = readDrafts(project)?.drafts ?? [];
  const follow = createFollow(pages, entries, resolve);
  const places = new Map(pages.map((page, place) => [page, place]));
  const placesOf = (others: Set<LinkedPage>): number[] => [...others].flatMap((page) => places.get(page) ?? []);
  const showPage = (page: LinkedPage): ViewPage => {
    const { title, summary } = describePage(page);
    const screen = { address: { page: page.path }, follow: follow.bind(null, page.file) };
    return {
      path: page.path,
      title,
      summaryHtml: summary && renderLine(summary, screen),
      ...render(page, { ...screen, title, stale: stale.filter(({ file }) => file === page.file) }),
      to: placesOf(page.to),
      from: placesOf(page.from),
    };
  };
  const leftOut = [...read.skipped, ...logs.skipped].map(
    ({ file, reason }) => `${displayPath(project, file)} is left out: ${reason}.`,
  );
  return {
    project: path.basename(project.root),
    made: `${localDate(now)} ${localTime(now)}`,
    pages: pages.map(showPage),
    index: pages.findIndex(isIndex),
    entries: showEntries(project, entries, pages, follow),
    drafts: drafts.map((draft) => showDraft(project, draft)),
    injection: previewStart(project),
    caveats: incomplete ? [...leftOut, incomplete] : leftOut,
  };
}

function showEntries(project: Project, entries: Entry[], pages: Page[], follow: Follow): ViewEntry[] {
  const fateOf = createFates(project, pages);
  const citations = pages.flatMap((page, place) =>
    articleOf(page).links.map((link) => ({ place, cites: follow(page.file, link).cites })),
  );
  const byCited = groupBy(citations, ({ cites }) => cites);
  const citing = (cited: string): number[] => [...new Set(byCited.get(cited)?.map(({ place }) => place))];
  const correctionOf = findCorrections(entries);
  return entries.map((entry) => {
    const { id, file, date, result } = entry;
    const hidden = isRetracted(entry);
    const citedBy = citing(id);
    const screen = { address: { entry: id }, follow: follow.bind(null, file) };
    const showNote = (note: LoggedNote): string => {
      const fate = fateOf(entry, note);
      const { html } = render({ text: markdownOf(entry, note, correctionOf(entry, note)) }, screen);
      return `<div class="note">${html}${renderBadge(`fate ${fate.state}`, whereItWent(fate))}</div>\n`;
    };
    return {
      id,
      log: path.basename(file),
      date,
      title: hidden ? "" : entry.title,
      by: entry.meta?.by,
      retracted: result === "forgotten" || result === "rejected" ? result : undefined,
      html: hidden ? "" : entry.notes.map(showNote).join(""),
      citedBy,
      logCitedBy: hidden ? [] : citing(file).filter((place) => !citedBy.includes(place)),
    };
  });
}

/** `by` is the entry that corrects the note. */
function markdownOf({ meta }: Entry, { kind, status, byUser, text }: LoggedNote, by?: Entry): string {
  const label = `**${kind.charAt(0).toUpperCase()}${kind.slice(1)}**${byUser ? " (user)" : ""}`;
  const hedge = status === "confirmed" ? "" : ` (${status})`;
  const corrected = by ? ` **Corrected by a later note** [${by.date}](#${by.id})` : "";
  return (meta ? `${label}: ${text}${hedge}` : text) + corrected;
}

function showDraft(wiki: Wiki, draft: Draft): ViewDraft {
  const idsIn = (text: string): string[] => findSources(text).map(({ id }) => id);
  const [before, after] = [idsIn(draft.before ?? ""), idsIn(draft.after)];
  const times = (ids: string[], id: string): number => ids.filter((each) => each === id).length;
  return {
    path: relativePath(wiki.knowledgeDir, draft.file),
    diff: diffOf(wiki.root, draft).diff,
    entries: [...new Set(after)].filter((id) => times(after, id) > times(before, id)),
  };
}
