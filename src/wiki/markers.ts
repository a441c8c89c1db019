// Markers that reach across blocks: those of curated text, and those of a merge conflict. In code they are examples.
import { type LineRange, overlaps } from "../base/text.ts";

/** `ranges` include the markers. The `line` of a fault counts from 1. */
export type Curated = { ranges: LineRange[]; fault?: { line: number; message: string } };

const CURATED_MARKER = /<!--\s*curated\s*:\s*(start|end)\s*-->/gi;
const UNCLOSED = "this curated block is never closed. Add <!-- curated:end --> after it";
const UNOPENED = "this marker closes no curated block. Add <!-- curated:start -->, or remove it";

const isIn = (code: LineRange[], index: number): boolean => overlaps(code, { start: index, end: index + 1 });

export function findCurated(lines: string[], code: LineRange[]): Curated {
  const markers = lines.flatMap((line, index) => {
    if (!line.includes("<!--") || isIn(code, index)) return [];
    const found = [...line.replace(/`[^`]*`/g, "").matchAll(CURATED_MARKER)];
    return found.map(([, name]) => ({ index, opens: name?.toLowerCase() === "start" }));
  });
  const ranges: LineRange[] = [];
  for (let at = 0; at < markers.length; at += 2) {
    const [first, second] = [markers[at], markers[at + 1]];
    const line = (first?.index ?? 0) + 1;
    if (!first?.opens) return { ranges, fault: { line, message: UNOPENED } };
    if (!second || second.opens) return { ranges, fault: { line, message: UNCLOSED } };
    ranges.push({ start: first.index, end: second.index + 1 });
  }
  return { ranges };
}

/** A quick test that spares most pages the parser. */
export function mayHoldConflict(text: string): boolean {
  return text.includes("<<<<<<<");
}

/** The index of the first line that opens a merge conflict. */
export function findConflict(lines: string[], code: LineRange[]): number | undefined {
  const index = lines.findIndex((line, at) => /^<{7}( |$)/.test(line) && !isIn(code, at));
  return index >= 0 && lines.some((line) => /^>{7}( |$)/.test(line)) ? index : undefined;
}
