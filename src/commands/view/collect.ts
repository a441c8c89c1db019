// Gathers what the view shows. Personal memory, raw logs and whatever was retracted stay out.

import path from "node:path";
import { localDate, localTime } from "../../base/time.ts";
import { findStale } from "../../code/stale.ts";
import { readDrafts } from "../../history/drafts.ts";
import { readWiki } from "../../project/articles.ts";
import { type LinkedPage, linkPages } from "../../project/graph.ts";
import { readEntries } from "../../project/logs.ts";
import type { Project } from "../../project/project.ts";
import { previewStart } from "../../recall/start/preview.ts";
import { describePage } from "../../wiki/frontmatter.ts";
import { displayPath, isIndex } from "../../wiki/layout.ts";
import { entryKey } from "../../wiki/log.ts";
import type { ViewData, ViewPage } from "./data.ts";
import { showDraft, showEntries } from "./entries.ts";
import { createFollow } from "./follow.ts";
import { render, renderLine } from "./render.ts";

export function collect(project: Project, now: Date): ViewData {
  const logs = readEntries(project);
  const entries = [...new Map(logs.entries.map((entry) => [entryKey(entry), entry])).values()].reverse();
  const read = readWiki(project);
  const { pages, resolve } = linkPages(project, read);
  const { stale, incomplete } = findStale(project, pages);
  const { drafts, marks } = readDrafts(project) ?? { drafts: [], marks: new Map() };
  const follow = createFollow(pages, entries, resolve);
  const places = new Map(pages.map((page, place) => [page, place]));
  const placesOf = (others: Set<LinkedPage>): number[] => [...others].flatMap((page) => places.get(page) ?? []);
  const showPage = (page: LinkedPage): ViewPage => {
    const { title, summary } = describePage(page);
    const setting = { address: { page: page.path }, follow: follow.bind(null, page.file) };
    return {
      path: page.path,
      title,
      summaryHtml: summary && renderLine(summary, setting),
      ...render(page, { ...setting, title, stale: stale.filter(({ file }) => file === page.file) }),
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
    entries: showEntries(entries, pages, marks, follow),
    drafts: drafts.map((draft) => showDraft(project, draft)),
    injection: previewStart(project),
    caveats: incomplete ? [...leftOut, incomplete] : leftOut,
  };
}
