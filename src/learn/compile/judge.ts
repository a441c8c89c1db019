// Whether the notes bear out what an edit did. Pure functions: each rule gives a fault for the model to mend, or nothing.

import { clip } from "../../base/text.ts";
import type { Block } from "../../wiki/article.ts";
import { parseArticle, statementsOf } from "../../wiki/article.ts";
import { detailsOf } from "../../wiki/notes.ts";
import { newestDate } from "../ages.ts";
import { codeWordsIn, missingFrom, namesIn } from "../names.ts";
import { contradicts, flipsUnasked, isComparable, mayBeAbout, overlap, sentencesOf } from "../sense.ts";
import type { BatchNote, Edit } from "./plan.ts";

/** What one edit did to one article. */
export type Effect = {
  edit: Edit;
  notes: BatchNote[];
  /** The article's text before the edit. */
  article: string;
  /** The statements that it changed or removed, and those that stand in their place. */
  old: Block[];
  fresh: Block[];
  /** The sentences that went, and those that came. */
  was: string[];
  now: string[];
};

const MAX_SHOWN_CHARS = 80;
/** A sentence with fewer words of meaning is too short to judge. */
const MIN_CLAIM_WORDS = 3;
/** Even a free paraphrase keeps this share of its words. */
const MIN_SHARED = 0.2;
/** A plan may take out this many sentences that a person wrote before a person must look. */
const MAX_HAND_WRITTEN_LOST = 3;
const PLACEHOLDER =
  /\[[^\]]*(?:…|\.{3})[^\]]*\](?!\()|^\s*(?:…|\.{3})|(?:…|\.{3})\s*$|(?:^|[[(<]|…|\.{3})\W*(?:\p{L}+ ){0,5}(?:unchanged|omitted|as before|as above|the same|без изменений|как (?:было|раньше))\W*(?:[\])>]|$)|\.{3} ?(?:existing|rest)\b/iu;
const NUMBER = /(?<![\w.])\d+(?:\.\d+)?/g;
const NUMBER_WORDS = [
  "zero",
  "one|once|single",
  "two|twice",
  "three",
  "four",
  "five",
  "six",
  "seven",
  "eight",
  "nine",
  "ten",
];

export function effectOf(edit: Edit, notes: BatchNote[], before: string, after: string): Effect {
  const [earlier, later] = [statementsOf(parseArticle(before)), statementsOf(parseArticle(after))];
  const [old, fresh] = [without(earlier, later, ({ text }) => text), without(later, earlier, ({ text }) => text)];
  const [was, now] = [old.flatMap(claimsOf), fresh.flatMap(claimsOf)];
  return { edit, notes, article: before, old, fresh, was: without(was, now, String), now: without(now, was, String) };
}

/** Each of `others` cancels one item. */
function without<T>(items: T[], others: T[], keyOf: (item: T) => string): T[] {
  const left = others.map(keyOf);
  return items.filter((item) => {
    const at = left.indexOf(keyOf(item));
    return at < 0 || left.splice(at, 1).length === 0;
  });
}

/** Where a link leads is checked elsewhere. */
const withoutTargets = (text: string): string => text.replace(/\]\((?!\w+:)[^()]*\)/g, "]()");
const claimsOf = ({ words }: Block): string[] => sentencesOf(withoutTargets(detailsOf(words).claim));
const saidIn = (notes: BatchNote[]): string => notes.map(({ text }) => text).join("\n");
const quoted = (text: string): string => `"${clip(text, MAX_SHOWN_CHARS)}"`;

/** The first fault of an edit that cites notes. */
export function findFault(effect: Effect): string | undefined {
  const rules = [placeholder, inventedName, inventedNumber, turnedSense, unsupportedClaim, olderNote, changedRule];
  return rules.map((rule) => rule(effect)).find(Boolean);
}

/** The words that the model itself put into the article. */
function wordsWritten({ edit }: Effect): string {
  if (edit.op === "doubt") return edit.reason;
  return "text" in edit ? withoutTargets(edit.text) : "";
}

function placeholder(effect: Effect): string | undefined {
  const found = PLACEHOLDER.exec(wordsWritten(effect))?.[0].trim();
  if (!found || missingFrom(saidIn(effect.notes) + effect.was.join(" "), [found]).length === 0) return undefined;
  return `${quoted(found)} stands for text that is left out. Write the text in full, or make \`old\` shorter`;
}

function inventedName(effect: Effect): string | undefined {
  const words = wordsWritten(effect);
  const evidence = `${saidIn(effect.notes)}\n${effect.article}`;
  const invented = missingFrom(evidence, [...new Set([...namesIn(words), ...codeWordsIn(words)])]);
  return invented.length > 0 ? `neither its notes nor the article has \`${invented.join("`, `")}\`` : undefined;
}

function inventedNumber({ edit, notes, old, now }: Effect): string | undefined {
  const evidence = [saidIn(notes), ...old.map(({ words }) => words), ...notes.map(({ entry }) => entry.date)];
  const known = evidence.join(" ").replace(/(?<=\d)[,_](?=\d{3})/g, "");
  const isKnown = (number: string): boolean =>
    new RegExp(`(?<!\\d)${number}(?!\\d)|\\b(?:${NUMBER_WORDS[Number(number)] ?? number})\\b`, "i").test(known);
  const judged = now.filter(
    (sentence) => isComparable(sentence, saidIn(notes)) && (edit.op !== "add" || overlap(sentence, "").all > 1),
  );
  const numbers = judged.flatMap((sentence) => sentence.replace(/(?<=\d)[,_](?=\d{3})/g, "").match(NUMBER) ?? []);
  const invented = numbers.find((number) => !isKnown(number));
  return invented && `its notes do not give the number ${invented}`;
}

function turnedSense({ notes, was, now }: Effect): string | undefined {
  const [said, text] = [saidIn(notes), now.join("\n")];
  if (!flipsUnasked(was.join("\n"), text, said) && !contradicts(text, said)) return undefined;
  return 'it adds or drops a "not", and its notes do not say so. Keep to the words of the notes';
}

function unsupportedClaim({ notes, old, now }: Effect): string | undefined {
  const said = saidIn(notes);
  const evidence = [said, ...old.map(({ words }) => words)].join("\n");
  const unsupported = now.find((sentence) => {
    const { all, shared } = overlap(sentence.replace(/\[[^\]]*\]\(\)/g, ""), evidence);
    return all >= MIN_CLAIM_WORDS && shared < all * MIN_SHARED && isComparable(sentence, said);
  });
  return unsupported && `its notes do not say ${quoted(unsupported)}. Keep to their words`;
}

function olderNote({ edit, notes, old, was }: Effect): string | undefined {
  const noteDate = newestDate(notes.map(({ entry }) => entry));
  const lineDate = newestDate(old.flatMap(({ sources }) => sources));
  const corrects = was.length > 0 || edit.op === "doubt";
  if (!corrects || notes.length === 0 || lineDate <= noteDate) return undefined;
  return `a note of ${noteDate} cannot correct a line of ${lineDate}. Skip the note, or add only what is still true`;
}

function changedRule({ edit, notes, old, was, now }: Effect): string | undefined {
  const rules = notes.filter(({ kind }) => kind === "rule");
  if (edit.op === "add" && rules.length > 0 && rules.length < notes.length) return "keep a rule in an edit of its own";
  const changesRule = edit.op !== "rename" && was.length + now.length > 0 && old.some(({ labels }) => "rule" in labels);
  if (!changesRule || notes.some(({ byUser }) => byUser)) return undefined;
  return "that line is the user's rule, and only a note from the user may change it. Add a line, or doubt it";
}

/** The sentences that an edit took out, and did not merely reword. */
function lostBy({ was, now }: Effect): string[] {
  const unmatched = [...now];
  return was.filter((sentence) => {
    const at = unmatched.findIndex((other) => {
      const { all, shared } = overlap(sentence, other);
      return shared * 2 >= all;
    });
    return at < 0 || unmatched.splice(at, 1).length === 0;
  });
}

/**
 * Why a person must see the plan first, if it may lose facts. This is no fault: a note can overturn a line in words
 * that code cannot connect with it. `wasCompiled` tells compiled blocks from a person's.
 */
export function findHold(effects: Effect[], wasCompiled: (block: Block) => boolean): string | undefined {
  const removals = effects.filter(({ edit }) => edit.op === "replace" || edit.op === "retire");
  const unrelated = removals.flatMap((effect) => {
    const lost = lostBy(effect);
    const isUnrelated = effect.notes.length > 0 && !mayBeAbout(lost.join("\n"), saidIn(effect.notes));
    return isUnrelated ? lost : [];
  });
  if (unrelated[0]) return `A plan would remove ${quoted(unrelated[0])} for a note that seems to be on another matter.`;
  const handWritten = removals.filter(({ old }) => !old.every(wasCompiled)).flatMap(lostBy).length;
  return handWritten > MAX_HAND_WRITTEN_LOST
    ? `A plan would remove ${handWritten} sentences that a person wrote.`
    : undefined;
}
