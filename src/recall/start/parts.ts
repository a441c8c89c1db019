// The parts of the start text, one for each hook that carries one. Each has its own frame, so it can be read alone.

import type { Cap } from "../../agents/host.ts";
import { clip, takeFitting } from "../../base/text.ts";
import { FRAME, type Wording } from "../shown.ts";

/** In the order in which a part shows them. */
const KINDS = ["rules", "index", "names", "search", "articles", "notes"] as const;

/** `head` says what the text is. Its last line is repeated where the text goes on in another part. What is `extra` comes last. */
export type Section = { kind: (typeof KINDS)[number]; head: string; text: string; extra?: boolean };

/** `room` is for all parts together, and `hooks` is how many can carry one. */
export type Limits = { room: number; cap: Cap; hooks: number };

const GAP = "\n\n";
/** Several parts are filled only so far, so that few articles need to be split between two. */
const FULLNESS = 6 / 7;
/** Kept back for each section that may have to go on in another part, under a second head. */
const SPLIT_CHARS = 100;
const MIN_PIECE_CHARS = 200;

/** Sizes are in characters. Where the agent's cap counts bytes, a text of wide characters counts as longer. */
export class Parts {
  readonly room: number;
  readonly frameSize: number;
  /** Room that is kept back for what comes later. */
  reserved = 0;
  private readonly parts: { free: number; sections: Section[] }[];
  private readonly charsPerByte: number;
  private readonly wording: Wording;
  private free: number;

  constructor({ room, cap, hooks }: Limits, wording: Wording) {
    const isOne = room <= cap.size || hooks === 1;
    const amount = isOne ? 1 : Math.min(hooks, Math.ceil(room / cap.size / FULLNESS));
    this.room = Math.min(room, isOne ? cap.size : Math.round(amount * cap.size * FULLNESS));
    this.charsPerByte = cap.counts === "bytes" ? Math.min(1, this.room / cap.size) : 0;
    this.wording = wording;
    this.frameSize = this.sizeOf(this.framed([], amount, amount, true));
    this.parts = Array.from({ length: amount }, () => ({ free: cap.size - this.frameSize, sections: [] }));
    this.free = this.room - amount * this.frameSize;
  }

  /** What may still be added. */
  get left(): number {
    const open = this.parts.filter(({ free }) => free > 0);
    return this.free - this.reserved - Math.max(0, open.length - 1) * SPLIT_CHARS;
  }

  has(kind: Section["kind"]): boolean {
    return this.parts.some(({ sections }) => sections.some((section) => section.kind === kind));
  }

  sizeOf(given: string | Section): number {
    const text = typeof given === "string" ? given : `${given.head}\n${given.text}${GAP}`;
    return this.charsPerByte ? Math.max(text.length, Buffer.byteLength(text) * this.charsPerByte) : text.length;
  }

  /** How many characters from the start of the text fit into `room`. */
  reach(text: string, room: number): number {
    const chars = Math.max(0, Math.floor(room));
    if (!this.charsPerByte) return chars;
    const { read } = new TextEncoder().encodeInto(text, new Uint8Array(Math.floor(chars / this.charsPerByte)));
    return read < text.length ? Math.min(chars, read) : chars;
  }

  /** The first lines, as many as fit into `room`. */
  fitting(lines: string[], room: number): string[] {
    return takeFitting(lines, this.reach(`${lines.join("\n")}\n`, room));
  }

  /** Puts it whole into the first part that has room, or else spreads it over the emptiest. It never overfills one. */
  add(section: Section): void {
    for (let rest = section; rest.text !== ""; ) {
      const size = this.sizeOf(rest);
      const part =
        this.parts.find(({ free }) => free >= size) ?? this.parts.reduce((a, b) => (b.free > a.free ? b : a));
      const room = Math.min(part.free, this.free);
      const chars = room >= size ? Infinity : this.reach(rest.text, room - this.sizeOf({ ...rest, text: "" }));
      if (chars < Math.min(MIN_PIECE_CHARS, rest.text.length)) return;
      const piece = { ...rest, text: leadingPiece(rest.text, chars) };
      part.sections.push(piece);
      this.free -= this.sizeOf(piece);
      part.free = piece.text === rest.text ? part.free - size : 0;
      const head = `${section.head.split("\n").at(-1)} ${this.wording.continued(this.parts.indexOf(part) + 1)}`;
      rest = { ...section, head, text: rest.text.slice(piece.text.length).replace(/^\n+/, "") };
    }
  }

  /** The text of each part that holds something, and all sections in order. */
  finish(): { texts: string[]; sections: Section[] } {
    const used = this.parts.map(({ sections }) => sections.toSorted(byKind)).filter(({ length }) => length > 0);
    const texts = used.map((sections, index) => {
      const hasUnmerged = sections.some(({ text }) => text.includes("unmerged: "));
      return this.framed(sections, index + 1, used.length, hasUnmerged);
    });
    return { texts, sections: used.flat().sort(byKind) };
  }

  private framed(sections: Section[], number: number, amount: number, hasUnmerged: boolean): string {
    const { intro, unmerged, part } = this.wording;
    const opening = [intro, hasUnmerged && unmerged, amount > 1 && part(number, amount)].filter(Boolean).join(" ");
    const pieces = sections.map(({ head, text }) => `${head}\n${text}`.trimStart());
    return [`${FRAME.open}\n${opening}`, ...pieces, FRAME.close].join(GAP);
  }
}

const byKind = (a: Section, b: Section): number =>
  Number(a.extra ?? 0) - Number(b.extra ?? 0) || KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind);

/** The start of a text, to the end of a line where that fills half the room; else of a sentence, else of a word. */
export function leadingPiece(text: string, room: number): string {
  if (text.length <= room) return text;
  const most = clip(text, room + 1).slice(0, -1);
  const ends = [most.lastIndexOf("\n"), most.lastIndexOf(". ") + 1, most.lastIndexOf(" ")];
  const end = ends.find((each) => each > room / 2);
  return most.slice(0, end);
}
