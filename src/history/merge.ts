import { diffArrays } from "diff";

type Hunk = { start: number; end: number; lines: string[] };

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

function hunksOf(base: string[], text: string): Hunk[] {
  const hunks: Hunk[] = [];
  let at = 0;
  for (const { added, removed, value } of diffArrays(base, linesOf(text))) {
    const start = at;
    if (!added) at += value.length;
    if (!added && !removed) continue;
    const earlier = hunks.at(-1)?.end === start ? hunks.pop() : undefined;
    hunks.push({
      start: earlier?.start ?? start,
      end: at,
      lines: [...(earlier?.lines ?? []), ...(added ? value : [])],
    });
  }
  return hunks;
}

/** Both sides' changes to `base`, or undefined where they change the same line. Two additions at one place both stay. */
export function merge(base: string, article: string, draft: string): string | undefined {
  const lines = linesOf(base);
  const distinct = new Map(
    [...hunksOf(lines, article), ...hunksOf(lines, draft)].map((hunk) => [JSON.stringify(hunk), hunk]),
  );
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
