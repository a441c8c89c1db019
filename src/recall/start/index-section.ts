import { clip, takeFitting } from "../../base/text.ts";
import type { Config } from "../../project/config.ts";
import type { Lookup } from "../lookup/lookup.ts";
import type { Overview } from "../lookup/overview.ts";
import { agentPath, withStaleLabel } from "../shown.ts";
import type { Section, Setting } from "./parts.ts";

/** Whatever the setting, the index leaves this much for the frame, the warning, a count of articles and how to search. */
const BESIDE_INDEX_CHARS = 1000;
const MIN_INDEX_CHARS = 100;
const MAP_SHARE = 0.4;

export function indexLimit({ maxIndexChars }: Config, room: number): number {
  return Math.min(maxIndexChars, Math.max(MIN_INDEX_CHARS, room - BESIDE_INDEX_CHARS));
}

/** `lines` counts those of the index that the section holds. A map has only its start, and warns of nothing. */
export function showIndex(
  { project, staleReason }: Lookup,
  index: Overview["index"],
  { room, mapOnly }: { room: number; mapOnly?: boolean },
  { root, wording }: Setting,
): { section?: Section; lines: number } {
  if (!index?.text.trim()) return { lines: 0 };
  const { text } = index;
  const file = agentPath(root, project, index.path);
  const limit = Math.min(indexLimit(project.config, room), mapOnly ? room * MAP_SHARE : Infinity);
  const isCut = text.length > limit;
  const lines = isCut ? takeFitting(text.split("\n"), limit) : text.split("\n");
  const marked = lines.map((line) => withStaleLabel(line, staleReason(index.path, line)));
  const shown = (marked.join("\n") || clip(text, limit)).replace(/\n{3,}/g, "\n\n").trim();
  const warning = isCut && !mapOnly ? `${wording.warning(file, text.length, limit)}\n` : "";
  const ending = isCut && mapOnly ? `\n${wording.cut}` : "";
  return { section: { name: "index", head: `${warning}File: ${file}`, text: shown + ending }, lines: lines.length };
}
