// Two changes to one text as one: line by line for a log, and word by word for a piece of an article.

import { diffArrays } from "diff";
import { type Splice, spliceAll, toLf } from "../base/text.ts";
import { LINE_LEAD, wordingOf } from "../wiki/fingerprint.ts";
import { moveLinks, replaceTargets } from "../wiki/links.ts";
import { AMENDED, findSources, renderSources, type Source, stripSources } from "../wiki/sources.ts";
import type { Piece } from "./pieces.ts";

function hunksOf(base: string[], changed: string[]): Splice[] {
  const hunks: Splice[] = [];
  let at = 0;
  for (const { added, removed, value } of diffArrays(base, changed)) {
    const start = at;
    if (!added) at += value.length;
    if (!added && !removed) continue;
    const earlier = hunks.at(-1)?.end === start ? hunks.pop() : undefined;
    const lines = [...(earlier?.lines ?? []), ...(added ? value : [])];
    hunks.push({ start: earlier?.start ?? start, end: at, lines });
  }
  return hunks;
}

/** Theirs with my changes, or undefined where both change one line. Two additions at one place both stay. */
export function mergeLines(base: string, theirs: string, mine: string): string | undefined {
  const linesOf = (text: string): string[] => (toLf(text) ? toLf(text).replace(/\n$/, "").split("\n") : []);
  const plain = (line: string): string => line.replace(/^(\s*)[*+] /, "$1- ").trimEnd();
  const asRun = (lines: string[]): string => `\n${lines.map(plain).join("\n")}\n`;
  const others = hunksOf(linesOf(base).map(plain), linesOf(theirs).map(plain));
  const splices: Splice[] = [];
  for (const { start, end, lines } of hunksOf(linesOf(base), linesOf(mine))) {
    const around = others.find((other) => other.start <= start && other.end >= end);
    if (around && (lines.length > 0 ? asRun(around.lines).includes(asRun(lines)) : around.lines.length === 0)) continue;
    if (others.some((other) => other.start < end && other.end > start)) return undefined;
    const above = others.filter((other) => other.end <= start);
    const shift = above.reduce((sum, other) => sum + other.lines.length - (other.end - other.start), 0);
    splices.push({ start: start + shift, end: end + shift, lines });
  }
  return spliceAll(theirs, splices);
}

type Texts = [base: string, theirs: string, mine: string];

/** The text that a piece is to have in `file`, or undefined where the two changes conflict. */
export function mergePiece(base: Piece, theirs: Piece, mine: Piece, file: string): string | undefined {
  if (theirs.text === base.text && theirs.file === base.file && mine.file === file) return mine.text;
  const [old, other, own] = withNewLinks([textIn(base, file), textIn(theirs, file), textIn(mine, file)]);
  const leadOf = (text: string): string => /^ {0,3}#+ /.exec(text)?.[0] ?? LINE_LEAD.exec(text)?.[0] ?? "";
  const lead = leadOf(leadOf(own) === leadOf(old) ? other : own);
  const bodyOf = (text: string): string => text.slice(leadOf(text).length);
  const withLead = (body: string | undefined): string | undefined => body && lead + body;

  if (bodyOf(own) === bodyOf(old) || wordingOf(own) === wordingOf(other)) {
    // What only a formatter would change, such as the case of a word in code, can be my whole edit.
    return lead + bodyOf(bodyOf(other) === bodyOf(old) ? own : other);
  }
  if (wordingOf(other) === wordingOf(old)) return lead + bodyOf(own);
  const citedBy = ({ ids }: Piece): string[] => ids.filter((id) => !base.ids.includes(id));
  const isMade = citedBy(mine).length > 0 && citedBy(mine).every((id) => theirs.ids.includes(id));
  if (isMade) return other;
  // A sentence that a person has reworded may no longer mean what my words assume.
  const isReworded = theirs.words !== base.words && citedBy(theirs).length === 0;
  if (base.kind === "paragraph" && isReworded && mine.words !== base.words) return undefined;
  return withLead(mergeCited([bodyOf(old), bodyOf(other), bodyOf(own)], base.kind === "paragraph"));
}

export function textIn(piece: Pick<Piece, "file" | "text">, file: string): string {
  return moveLinks(piece.text, piece.file, file);
}

/** Where a side has changed only where links lead, all three versions get its links. */
function withNewLinks([base, theirs, mine]: Texts): Texts {
  const split = (text: string): { targets: string[]; rest: string } => {
    const targets: string[] = [];
    const rest = replaceTargets(text, (target) => {
      targets.push(target);
      return "";
    });
    return { targets, rest: wordingOf(rest) };
  };
  const old = split(base);
  const renamed = new Map<string, string>();
  for (const { targets, rest } of [mine, theirs].map(split)) {
    if (rest !== old.rest) continue;
    for (const [index, target] of old.targets.entries()) {
      if (targets[index] !== target) renamed.set(target, targets[index] ?? target);
    }
  }
  const relink = (text: string): string => replaceTargets(text, (target) => renamed.get(target) ?? target);
  return [relink(base), relink(theirs), relink(mine)];
}

/** The words and the sources are merged apart. A source that either side has dropped goes. */
function mergeCited(versions: Texts, isProse: boolean): string | undefined {
  const asLines = (text: string): string => (isProse ? stripSources(text).replace(/\s+/g, "\n") : stripSources(text));
  const [base, theirs, mine] = versions;
  const merged = mergeLines(`${asLines(base)}\n`, `${asLines(theirs)}\n`, `${asLines(mine)}\n`)?.slice(0, -1);
  if (merged === undefined) return undefined;
  const words = isProse ? merged.replaceAll("\n", " ") : merged;
  const stays = (mark: string): boolean =>
    base.includes(mark) ? theirs.includes(mark) && mine.includes(mark) : theirs.includes(mark) || mine.includes(mark);
  const sources = findSources(`${theirs} ${mine}`).filter(({ id }) => stays(id));
  return withSources(stays(AMENDED) ? `${words} ${AMENDED}` : words, sources);
}

/** The text with these sources in place of its own. */
export function withSources(text: string, sources: Source[]): string {
  const words = stripSources(text).replace(` ${AMENDED}`, "");
  if (sources.length === 0) return words.trimEnd();
  const amended = text.includes(AMENDED) ? `${AMENDED} ` : "";
  return `${words}${words.endsWith("\n") ? "" : " "}${amended}${renderSources(sources)}`;
}
