// Gathers what the view shows. Personal memory, raw logs and whatever was retracted stay out.

import path from "node:path";
import { localDate, localTime } from "../../base/time.ts";
import { diffOf } from "../../maintain/diff.ts";
import { commandFor } from "../../project/command.ts";
import { readDrafts } from "../../project/drafts.ts";
import { type LinkedPage, linkPages } from "../../project/graph.ts";
import { readEntries } from "../../project/logs.ts";
import type { Project } from "../../project/project.ts";
import { readWiki } from "../../project/wiki.ts";
import { findStale } from "../../recall/code/stale.ts";
import { buildInjection, MAX_CONTEXT_CHARS, readRecentEntries } from "../../recall/start/start.ts";
import { articleOf } from "../../wiki/article.ts";
import { displayPath, isIndex } from "../../wiki/layout.ts";
import { isExternal, type Resolver } from "../../wiki/links.ts";
import { type Entry, entryKey, isRetracted } from "../../wiki/log.ts";
import type { Link } from "../../wiki/markdown.ts";
import { describePage } from "../../wiki/page.ts";
import { route, slugOf, type ViewData, type ViewEntry } from "./data.ts";
import { type Destination, render } from "./render.ts";

type Follow = (from: string) => (link: Link) => Destination;

export function collect(project: Project, now: Date): ViewData {
  const logs = readEntries(project);
  const entries = [...new Map(logs.entries.map((entry) => [entryKey(entry), entry])).values()].reverse();
  const read = readWiki(project);
  const { pages, resolve } = linkPages(project, read);
  const { stale, incomplete } = findStale(project, pages);
  const follow = createFollow(pages, entries, resolve);
  const places = new Map(pages.map((page, place) => [page, place]));
  const placesOf = (others: Set<LinkedPage>): number[] => [...others].flatMap((page) => places.get(page) ?? []);
  const { text, parts } = buildInjection(project, readRecentEntries(project), commandFor(project));
  return {
    project: path.basename(project.root),
    made: `${localDate(now)} ${localTime(now)}`,
    pages: pages.map((page) => {
      const { title, summary } = describePage(page);
      const own = stale.filter(({ file }) => file === page.file);
      const rendered = render(page.text, follow(page.file), own, title);
      return { path: page.path, title, summary, ...rendered, to: placesOf(page.to), from: placesOf(page.from) };
    }),
    index: pages.findIndex(isIndex),
    entries: showEntries(entries, pages, follow),
    drafts: (readDrafts(project)?.drafts ?? []).map((draft) => diffOf(project.root, draft)),
    injection: {
      text,
      limit: MAX_CONTEXT_CHARS,
      parts: parts.map((part) => ({ name: part.name, chars: part.text.length })),
    },
    caveats: [
      ...[...read.skipped, ...logs.skipped].map(
        ({ file, reason }) => `${displayPath(project, file)} is left out: ${reason}.`,
      ),
      ...(incomplete ? [incomplete] : []),
    ],
  };
}

function createFollow(pages: LinkedPage[], entries: Entry[], resolve: Resolver): Follow {
  const byFile = new Map(pages.map((page) => [page.file, { path: page.path, title: describePage(page).title }]));
  const logs = new Set(entries.map(({ file }) => file));
  const ids = new Set(entries.map(({ id }) => id));
  return (from) => (link) => {
    if (isExternal(link)) {
      const href = link.url ?? "";
      return /^(https?:\/\/|mailto:)/i.test(href) ? { kind: "web", href } : { kind: "file" };
    }
    if (ids.has(link.anchor)) return { kind: "source", href: route({ entry: link.anchor }) };
    const file = resolve(from, link);
    const page = byFile.get(file ?? "");
    if (page) {
      const label = link.anchor ? undefined : page.title;
      return { kind: "page", href: route({ page: page.path, at: slugOf(link.anchor) }), label };
    }
    if (file && logs.has(file)) return { kind: "source", href: route({ log: path.basename(file) }) };
    return { kind: file ? "file" : "broken" };
  };
}

function showEntries(entries: Entry[], pages: LinkedPage[], follow: Follow): ViewEntry[] {
  const citing = new Map<string, Set<number>>();
  for (const [place, page] of pages.entries()) {
    for (const { anchor } of articleOf(page).links)
      citing.set(anchor, (citing.get(anchor) ?? new Set<number>()).add(place));
  }
  return entries.map((entry) => {
    const notes = entry.notes.map(({ kind, status, byUser, text }) => {
      const label = `**${kind.charAt(0).toUpperCase()}${kind.slice(1)}**${byUser ? " (user)" : ""}`;
      return entry.meta ? `- ${label}: ${text}${status === "confirmed" ? "" : ` (${status})`}` : text;
    });
    return {
      id: entry.id,
      log: path.basename(entry.file),
      date: entry.date,
      title: isRetracted(entry) ? "" : entry.title,
      by: entry.meta?.by,
      result: entry.result ?? "waiting",
      html: isRetracted(entry) ? "" : render(`\n${notes.join("\n")}`, follow(entry.file)).html,
      citedBy: [...(citing.get(entry.id) ?? [])],
    };
  });
}
