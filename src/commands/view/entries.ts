// The entries and the drafts, and how they, and the articles, point to each other.

import path from "node:path";
import { relativePath } from "../../base/files.ts";
import { groupBy } from "../../base/lists.ts";
import type { Draft } from "../../history/drafts.ts";
import { articleOf } from "../../wiki/article.ts";
import type { Page, Wiki } from "../../wiki/layout.ts";
import { type Entry, isRetracted, recordFor } from "../../wiki/log.ts";
import type { Marks } from "../../wiki/log-comments.ts";
import type { NoteRef } from "../../wiki/notes.ts";
import { findSources } from "../../wiki/sources.ts";
import { diffOf } from "../diffs.ts";
import type { ViewDraft, ViewEntry } from "./data.ts";
import type { Follow } from "./follow.ts";
import { render } from "./render.ts";

/** The note that an entry shows to be wrong. */
type Correction = NoteRef & { by: Entry };

/** `drafted` are the marks that entries will get once the drafts are accepted. */
export function showEntries(entries: Entry[], pages: Page[], drafted: Marks, follow: Follow): ViewEntry[] {
  const citations = pages.flatMap((page, place) =>
    articleOf(page).links.map((link) => ({ place, cites: follow(page.file, link).cites })),
  );
  const byCited = groupBy(citations, ({ cites }) => cites);
  const citing = (cited: string): number[] => [...new Set(byCited.get(cited)?.map(({ place }) => place))];
  const corrections = entries.flatMap((by) =>
    isRetracted(by) ? [] : by.notes.flatMap(({ corrects = [] }) => corrects.map((note) => ({ ...note, by }))),
  );
  const byCorrected = groupBy(corrections, ({ id }) => id);
  return entries.map((entry) => {
    const { id, file, date } = entry;
    const hidden = isRetracted(entry);
    const citedBy = citing(id);
    const setting = { address: { entry: id }, follow: follow.bind(null, file) };
    return {
      id,
      log: path.basename(file),
      date,
      title: hidden ? "" : entry.title,
      by: entry.meta?.by,
      result: stateOf(entry, drafted),
      html: hidden ? "" : render({ text: notesOf(entry, byCorrected.get(id)) }, setting).html,
      citedBy,
      logCitedBy: hidden ? [] : citing(file).filter((place) => !citedBy.includes(place)),
    };
  });
}

function stateOf(entry: Entry, drafted: Marks): ViewEntry["result"] {
  const mark = recordFor(entry, (key) => drafted.get(key));
  if (entry.result || !mark) return entry.result ?? "waiting";
  return mark.result === "used" ? "drafted" : "skipping";
}

function notesOf({ meta, notes }: Entry, corrections: Correction[] = []): string {
  const lines = notes.map(({ kind, status, byUser, text, number }) => {
    const label = `**${kind.charAt(0).toUpperCase()}${kind.slice(1)}**${byUser ? " (user)" : ""}`;
    const hedge = status === "confirmed" ? "" : ` (${status})`;
    const by = corrections.find((each) => (each.number ?? number) === number)?.by;
    const corrected = by ? ` **Corrected by a later note** [${by.date}](#${by.id})` : "";
    return (meta ? `- ${label}: ${text}${hedge}` : text) + corrected;
  });
  return lines.join("\n");
}

export function showDraft(wiki: Wiki, draft: Draft): ViewDraft {
  const idsIn = (text: string): string[] => findSources(text).map(({ id }) => id);
  const [before, after] = [idsIn(draft.before ?? ""), idsIn(draft.after)];
  const times = (ids: string[], id: string): number => ids.filter((each) => each === id).length;
  return {
    path: relativePath(wiki.knowledgeDir, draft.file),
    diff: diffOf(wiki.root, draft).diff,
    entries: [...new Set(after)].filter((id) => times(after, id) > times(before, id)),
  };
}
