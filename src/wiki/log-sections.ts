// Where one entry of a log ends and the next begins.
import type { LineRange } from "../base/text.ts";
import { splitFrontmatter } from "./frontmatter.ts";

export const LOG_HEADING = /^ {0,3}#{1,3}[ \t]+(.*)/;
export const END_MARK = /^\s*<!-- cwm:end (\w+)/m;
const MAX_REJOINED = 30;

/** Whether a line of a log is an anchor, a head or a mark. */
export function isOurLine(line: string): boolean {
  return /^\s*(?:<a id="[0-9a-f]{8}"><\/a>|<!-- cwm[ :])/.test(line);
}

export function findSections(text: string, lines: string[]): LineRange[] {
  const fenced = text.includes("```") || text.includes("~~~") ? fencedLines(lines) : [];
  const first = splitFrontmatter(text).bodyLine;
  const cuts = [first];
  for (let index = first; index < lines.length; index++) {
    const line = lines[index] ?? "";
    if (END_MARK.test(line)) cuts.push(index + 1);
    else if (LOG_HEADING.test(line) && (!fenced[index] || isOurLine(lines[index + 1] || lines[index + 2] || ""))) {
      cuts.push(index);
    }
  }
  return cuts.map((start, index) => ({ start, end: cuts[index + 1] ?? lines.length }));
}

/** For each line, whether it belongs to a code fence. A fence that never closes does not count. */
function fencedLines(lines: string[]): boolean[] {
  const fenced = lines.map(() => false);
  let open: { line: number; fence: string } | undefined;
  for (const [line, text] of lines.entries()) {
    const match = /^\s*(`{3,}|~{3,})([^`]*)$/.exec(text);
    if (!match?.[1]) continue;
    if (!open) open = { line, fence: match[1] };
    else if (match[1].startsWith(open.fence) && !match[2]?.trim()) {
      fenced.fill(true, open.line, line + 1);
      open = undefined;
    }
  }
  return fenced;
}

/**
 * A formatter turns an underlined heading into one with `#`, which splits a section that was marked as a whole.
 * Such pieces are put together again where the mark then covers them.
 */
export function rejoin(sections: LineRange[], lines: string[], isCovered: (range: LineRange) => boolean): LineRange[] {
  const oursIn = ({ start, end }: LineRange): string[] => lines.slice(start, end).filter(isOurLine);
  const isPlain = sections.map((section) => oursIn(section).length === 0);
  let joinedUntil = 0;
  return sections.flatMap((section, index) => {
    if (section.start < joinedUntil) return [];
    if (!isPlain[index + 1] || !oursIn(section).some((line) => line.includes("cwm:compiled"))) return section;
    const next = sections.slice(index + 1, index + 1 + MAX_REJOINED);
    const plain = next.filter((_, step) => isPlain.slice(index + 1, index + 2 + step).every(Boolean));
    const whole = [section, ...plain].map(({ end }) => ({ start: section.start, end })).find(isCovered) ?? section;
    joinedUntil = whole.end;
    return whole;
  });
}
