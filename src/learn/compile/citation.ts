// What code adds to a block from the notes that it is drawn from.

import path from "node:path";
import type { Citation } from "../../wiki/edits.ts";
import type { Wiki } from "../../wiki/layout.ts";
import { detailsOf } from "../../wiki/notes.ts";
import { hrefTo, type Labels, sourceOf } from "../../wiki/sources.ts";
import type { BatchNote } from "./plan.ts";

export function citationOf(wiki: Wiki, notes: BatchNote[], file: string): Citation {
  const details = notes.map(({ text }) => detailsOf(text));
  const kept = {
    symptom: details.find(({ symptom }) => symptom)?.symptom,
    files: [...new Set(details.flatMap(({ files }) => files))],
    origins: [...new Set(notes.flatMap((note) => originOf(wiki, note, file) ?? []))],
  };
  return { labels: labelsOf(notes), sources: notes.map(({ entry }) => sourceOf(entry, file)), kept };
}

function labelsOf(notes: BatchNote[]): Labels {
  const status = notes.find((note) => note.status !== "confirmed")?.status;
  const isRule = notes.length > 0 && notes.every(({ kind }) => kind === "rule");
  return { ...(status && { [status]: "" }), ...(isRule && { rule: "" }) };
}

function originOf({ root }: Wiki, { entry }: BatchNote, file: string): string | undefined {
  const { session, commit, document } = entry.meta ?? {};
  if (session === "git" && commit) return `commit ${commit}`;
  if (session !== "document" || !document) return undefined;
  return `[${document.replace(/[[\]]/g, "\\$&")}](${hrefTo(file, path.join(root, document))})`;
}
