import { diffArrays } from "diff";

type Hunk = { start: number; end: number; lines: string[] };

/** Both sides' changes to `base`, or undefined where they change the same line. Two additions at one place both stay. */
export function merge(base: string, article: string, draft: string): string | undefined {
  const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const lines = linesOf(base);
  const hunksOf = (text: string): Hunk[] => {
    const hunks: Hunk[] = [];
    let at = 0;
    for (const { added, removed, value } of diffArrays(lines, linesOf(text))) {
      if ((added || removed) && hunks.at(-1)?.end !== at) hunks.push({ start: at, end: at, lines: [] });
      if (!added) at += value.length;
      const hunk = hunks.at(-1);
      if (hunk && added) hunk.lines.push(...value);
      if (hunk && removed) hunk.end = at;
    }
    return hunks;
  };
  const distinct = new Map([...hunksOf(article), ...hunksOf(draft)].map((hunk) => [JSON.stringify(hunk), hunk]));
  const merged: string[] = [];
  let at = 0;
  for (const hunk of [...distinct.values()].sort((a, b) => a.start - b.start || a.end - b.end)) {
    if (hunk.start < at) return undefined;
    merged.push(...lines.slice(at, hunk.start), ...hunk.lines);
    at = hunk.end;
  }
  return [...merged, ...lines.slice(at)]
    .map((line, index, all) => (index < all.length - 1 && !line.endsWith("\n") ? `${line}\n` : line))
    .join("");
}
