import { fencedLines } from "./page.ts";

/** Line indexes, markers included, end excluded. */
export type LineRange = { start: number; end: number };
export type Curated = { ranges: LineRange[]; fault?: { line: number; message: string } };

/** The curated blocks of an LF text. Markers shown in code are examples, and do not count. */
export function findCurated(text: string): Curated {
  const ranges: LineRange[] = [];
  if (!/curated\s*:/i.test(text)) return { ranges };
  const lines = text.split("\n");
  const fenced = fencedLines(lines);
  const unbalanced = (line: number, message: string): Curated => ({ ranges, fault: { line: line + 1, message } });
  const unclosed = "this curated block is never closed. Add <!-- curated:end --> after it";
  let start: number | undefined;
  for (const [index, line] of lines.entries()) {
    if (fenced[index]) continue;
    for (const match of line.replace(/`[^`]*`/g, "").matchAll(/<!--\s*curated\s*:\s*(start|end)\s*-->/gi)) {
      if (match[1]?.toLowerCase() === "start") {
        if (start !== undefined) return unbalanced(start, unclosed);
        start = index;
      } else if (start === undefined) {
        return unbalanced(index, "this marker closes no curated block. Add <!-- curated:start -->, or remove it");
      } else {
        ranges.push({ start, end: index + 1 });
        start = undefined;
      }
    }
  }
  return start === undefined ? { ranges } : unbalanced(start, unclosed);
}

export function overlaps(ranges: LineRange[], range: LineRange): boolean {
  return ranges.some(({ start, end }) => range.start < end && range.end > start);
}
