// Deals the start text out to the hooks that carry it. Each part has its own frame, so it can be read alone.

import { clip } from "../../base/text.ts";
import { FRAME } from "../shown.ts";
import type { Wording } from "./wording.ts";

/** `head` says what the text is, and is repeated where the text goes on in another part. */
export type Section = { name: "index" | "articles" | "notes"; head: string; text: string };

/** `root` is where paths start from, and `command` is how a shell runs cwm. */
export type Setting = { root: string; command: string; wording: Wording };

const GAP = "\n\n";
const MIN_PIECE_CHARS = 200;

export const sizeOf = ({ head, text }: Section): number => head.length + 1 + text.length + GAP.length;

function framed(pieces: string[], number: number, parts: number, wording: Wording): string {
  const hasUnmerged = pieces.some((piece) => piece.includes("unmerged: "));
  const intro = [wording.intro, hasUnmerged && wording.unmerged, parts > 1 && wording.part(number, parts)];
  return [`${FRAME.open}\n${intro.filter(Boolean).join(" ")}`, ...pieces, FRAME.close].join(GAP);
}

/** The most that a part's frame takes. */
export function frameChars(parts: number, wording: Wording): number {
  return framed([], parts, parts, wording).length + wording.unmerged.length + 1;
}

/** At most `parts` texts of at most `cap` characters; undefined where the sections do not fit into them. */
export function dealOut(sections: Section[], parts: number, cap: number, wording: Wording): string[] | undefined {
  const bins = Array.from({ length: parts }, () => ({
    left: cap - frameChars(parts, wording),
    pieces: [] as string[],
  }));
  for (const section of sections) {
    for (let rest = section; rest.text !== ""; ) {
      const size = sizeOf(rest);
      const bin = bins.find(({ left }) => left >= size) ?? bins.reduce((a, b) => (b.left > a.left ? b : a));
      const room = bin.left - (size - rest.text.length);
      if (room < Math.min(MIN_PIECE_CHARS, rest.text.length)) return undefined;
      const text = leadingPiece(rest.text, room);
      bin.pieces.push(`${rest.head}\n${text}`.trimStart());
      bin.left -= sizeOf({ ...rest, text });
      const head = `${section.head} ${wording.continued(bins.indexOf(bin) + 1)}`;
      rest = { ...section, head, text: rest.text.slice(text.length).replace(/^\n+/, "") };
    }
  }
  const used = bins.filter(({ pieces }) => pieces.length > 0);
  return used.map(({ pieces }, index) => framed(pieces, index + 1, used.length, wording));
}

/** The start of a text, to the end of a line where that fills half the room; else of a sentence, else of a word. */
export function leadingPiece(text: string, room: number): string {
  if (text.length <= room) return text;
  const most = clip(text, room + 1).slice(0, -1);
  const ends = [most.lastIndexOf("\n"), most.lastIndexOf(". ") + 1, most.lastIndexOf(" ")];
  return most.slice(
    0,
    ends.find((end) => end > room / 2),
  );
}
