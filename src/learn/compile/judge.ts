// What an edit did, and whether its notes bear that out. Pure functions.

import { clip } from "../../base/text.ts";
import { localDate } from "../../base/time.ts";
import { codeWordsIn, missingFrom, namesIn } from "../../text/identifiers.ts";
import { contradicts, flipsUnasked, isComparable, mayBeAbout, overlap, sentencesOf } from "../../text/negation.ts";
import { articleOf, type Block, parseArticle, statementsOf } from "../../wiki/article.ts";
import { type Guard, guardsOf, lackedBy, renderGuard } from "../../wiki/guards.ts";
import type { Page } from "../../wiki/layout.ts";
import { detailsOf } from "../../wiki/notes.ts";
import { newestDate } from "./line-dates.ts";
import type { BatchNote, Edit } from "./plan.ts";

// What an edit did to an article, sentence by sentence, however much of it the model quoted.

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
  /** Why the statements that it changed were stale, if they were. The model was told this. */
  staleness?: string;
  /** When a person last wrote in those statements. Git is asked only when this is called. */
  editedOn?: () => string[];
};

const MAX_SHOWN_CHARS = 80;

export function effectOf(edit: Edit, notes: BatchNote[], before: string, after: string): Effect {
  const [earlier, later] = [statementsOf(parseArticle(before)), statementsOf(parseArticle(after))];
  const isSame = (a: Block, b: Block): boolean => a.text === b.text;
  const [old, fresh] = [without(earlier, later, isSame), without(later, earlier, isSame)];
  const [was, now] = [old.flatMap(claimsOf), fresh.flatMap(claimsOf)];
  return { edit, notes, article: before, old, fresh, was: without(was, now), now: without(now, was) };
}

/** Each of `others` cancels one item. */
function without<T>(items: T[], others: T[], cancels: (item: T, other: T) => boolean = Object.is): T[] {
  const left = [...others];
  return items.filter((item) => {
    const at = left.findIndex((other) => cancels(item, other));
    return at < 0 || left.splice(at, 1).length === 0;
  });
}

/** Where a link leads is checked elsewhere. */
const withoutTargets = (text: string): string => text.replace(/\]\((?!\w+:)[^()]*\)/g, "]()");
const claimsOf = ({ words }: Block): string[] => sentencesOf(withoutTargets(detailsOf(words).claim));
const saidIn = (notes: BatchNote[]): string => notes.map(({ text }) => text).join("\n");
const quoted = (text: string): string => `"${clip(text, MAX_SHOWN_CHARS)}"`;

// Plans that may lose facts, and so wait for a person.

/** Sentences that a person wrote, in one plan. */
const MAX_HAND_WRITTEN_LOST = 3;

/** The sentences that an edit took out, and did not merely reword. */
function lostBy({ was, now }: Effect): string[] {
  return without(was, now, (sentence, other) => {
    const { all, shared } = overlap(sentence, other);
    return shared * 2 >= all;
  });
}

/**
 * Why a person must see the plan first, if it may lose facts. This is no fault: a note can overturn a line in words
 * that code cannot connect with it. `wasCompiled` tells compiled blocks from a person's.
 */
export function findHold(effects: Effect[], wasCompiled: (block: Block) => boolean): string | undefined {
  const removals = effects.filter(({ edit }) => edit.op === "replace" || edit.op === "retire");
  const unrelated = removals.find(
    ({ was, notes, staleness }) => !staleness && !mayBeAbout(was.join("\n"), saidIn(notes)),
  );
  if (unrelated) {
    return `A plan would change ${quoted(unrelated.was.join(" "))} for a note that seems to be on another matter.`;
  }
  const handWritten = removals.filter(({ old }) => !old.every(wasCompiled)).flatMap(lostBy).length;
  if (handWritten <= MAX_HAND_WRITTEN_LOST) return undefined;
  return `A plan would remove ${handWritten} sentences that a person wrote.`;
}

// The rules. Each gives a fault for the model to mend, or nothing.

/** A sentence with fewer words of meaning is too short to judge. */
const MIN_CLAIM_WORDS = 3;
/** Even a free paraphrase keeps this share of its words. */
const MIN_SHARED = 0.2;
const PLACEHOLDERS = [
  /\[[^\]]*(?:…|\.{3})[^\]]*\](?!\()/,
  /^\s*(?:…|\.{3})|(?:…|\.{3})\s*$|\.{3} ?(?:existing|rest)\b/i,
  // The whole text in brackets, as in "[keep this]".
  /^\s*(?:\[[^[\]]+\]|<[^<>:]+>)\s*$/,
  /(?:^|[[(<…]|\.{3})\W*(?:\p{L}+ ){0,5}(?:unchanged|omitted|as before|as above|the same|без изменений|как было)\W*(?:[\])>]|$)/iu,
];
const NUMBER = /(?<![\w.])\d+(?:\.\d+)?/g;
const THOUSANDS_SIGN = /(?<=\d)[,_](?=\d{3})/g;
const NUMBER_WORDS = "zero one|once|single two|twice three four five six seven eight nine ten".split(" ");

/** The first fault of an edit that cites notes. */
export function findFault(effect: Effect): string | undefined {
  const ofWords = [placeholder, inventedName, inventedNumber, inventedGuard, turnedSense, unsupportedClaim];
  return [...ofWords, olderNote, changedRule].map((rule) => rule(effect)).find(Boolean);
}

/** The words that the model itself put into the article. */
function wordsWritten({ edit }: Effect): string {
  if (edit.op === "doubt") return edit.reason;
  return "text" in edit ? withoutTargets(edit.text) : "";
}

function placeholder(effect: Effect): string | undefined {
  const matches = PLACEHOLDERS.flatMap((pattern) => pattern.exec(wordsWritten(effect))?.[0].trim() ?? []);
  const [found] = missingFrom(saidIn(effect.notes) + effect.was.join(" "), matches);
  if (!found) return undefined;
  return `${quoted(found)} stands for text that is left out. Write the text in full, or make \`old\` shorter`;
}

function inventedName(effect: Effect): string | undefined {
  const words = wordsWritten(effect);
  const evidence = `${saidIn(effect.notes)}\n${effect.article}\n${effect.staleness ?? ""}`;
  const invented = missingFrom(evidence, [...new Set([...namesIn(words), ...codeWordsIn(words)])]);
  return invented.length > 0 ? `neither its notes nor the article has \`${invented.join("`, `")}\`` : undefined;
}

function inventedNumber({ edit, notes, old, now }: Effect): string | undefined {
  const evidence = [saidIn(notes), ...old.map(({ words }) => words), ...notes.map(({ entry }) => entry.date)];
  const known = evidence.join(" ").replace(THOUSANDS_SIGN, "");
  const isKnown = (number: string): boolean =>
    new RegExp(`(?<!\\d)${number}(?!\\d)|\\b(?:${NUMBER_WORDS[Number(number)] ?? number})\\b`, "i").test(known);
  const judged = now.filter(
    (sentence) => isComparable(sentence, saidIn(notes)) && (edit.op !== "add" || overlap(sentence, "").all > 1),
  );
  const numbers = judged.flatMap((sentence) => sentence.replace(THOUSANDS_SIGN, "").match(NUMBER) ?? []);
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

function olderNote({ edit, notes, old, was, editedOn }: Effect): string | undefined {
  const noteDate = newestDate(notes.map(({ entry }) => entry));
  const corrects = was.length > 0 || edit.op === "doubt";
  if (!corrects || !noteDate) return undefined;
  const byHand = noteDate < localDate(new Date()) ? (editedOn?.() ?? []) : [];
  const lineDate = newestDate([...old.flatMap(({ sources }) => sources), ...byHand.map((date) => ({ date }))]);
  if (lineDate <= noteDate) return undefined;
  return `a note of ${noteDate} cannot correct a line of ${lineDate}. Skip the note, or add only what is still true`;
}

function changedRule({ edit, notes, old, was, now }: Effect): string | undefined {
  const rules = notes.filter(({ kind }) => kind === "rule");
  if (edit.op === "add" && rules.length > 0 && rules.length < notes.length) return "keep a rule in an edit of its own";
  const changesRule = edit.op !== "rename" && was.length + now.length > 0 && old.some(({ labels }) => "rule" in labels);
  if (!changesRule || notes.some(({ byUser }) => byUser)) return undefined;
  return "that line is the user's rule, and only a note from the user may change it. Add a line, or doubt it";
}

// Guards are code's to write. A plan makes none, and takes none away unseen.

const inNotes = (notes: BatchNote[]): Guard[] => notes.flatMap(({ text }) => guardsOf(text));
const inLines = (blocks: Block[]): Guard[] => blocks.flatMap(({ words }) => guardsOf(words));
const inForce = (blocks: Block[]): Guard[] => inLines(blocks.filter(({ labels }) => !("doubted" in labels)));

/** A rename may change a pattern's words, so that the guard follows what it names. */
function inventedGuard({ edit, notes, old, fresh }: Effect): string | undefined {
  const form = (guards: Guard[]): string => guards.map(({ strength, action }) => strength + action).join();
  if (edit.op === "rename" && form(inLines(old)) === form(inLines(fresh))) return undefined;
  const [invented] = lackedBy([...inLines(old), ...inNotes(notes)], inLines(fresh));
  return invented && `only code writes a guard. Leave out ${renderGuard(invented)}`;
}

/** The faults for the notes whose guards the wiki would lack, though no later note corrects them. */
export function unplacedGuards(notes: BatchNote[], effects: Effect[], pages: Page[]): string[] {
  const placed = inLines(effects.flatMap(({ fresh }) => fresh));
  const corrected = notes.flatMap(({ byUser, corrects = [] }) => (byUser ? corrects : []));
  const isKnown = (guard: Guard): boolean => lackedBy(guardsIn(pages, guard), [guard]).length === 0;
  return notes.flatMap((note, index) => {
    if (corrected.some(({ id, number = note.number }) => id === note.entry.id && number === note.number)) return [];
    const isLost = !lackedBy(placed, inNotes([note])).every(isKnown);
    return isLost
      ? `Note ${index + 1} has a guard that the wiki lacks. Put the note into a line, by add or replace.`
      : [];
  });
}

function guardsIn(pages: Page[], { patterns }: Guard): Guard[] {
  const likely = pages.filter(({ text }) => patterns.some((pattern) => text.includes(pattern)));
  return likely.flatMap((page) => inForce(articleOf(page).blocks));
}

/** Why a person must see the plan first: a new guard is broad, or an old one would go. */
export function findGuardHold(effects: Effect[]): string | undefined {
  const broad = effects.flatMap(({ notes }) => notes).find(({ wouldStop }) => wouldStop);
  if (broad) return `A new guard would stop ${broad.wouldStop}: ${inNotes([broad]).map(renderGuard).join(" ")}`;
  const kept = inForce(effects.flatMap(({ fresh }) => fresh));
  const [lost] = effects.flatMap((effect) => {
    const gone = lackedBy(kept, inForce(effect.old));
    return mayEndBefore(effect) ? gone.filter(({ strength }) => strength === "never") : gone;
  });
  return lost && `A plan would change or end the guard ${renderGuard(lost)}`;
}

function mayEndBefore({ edit, notes, staleness }: Effect): boolean {
  const isOverturned = notes.some(({ byUser, corrects, correctsLines }) => byUser && (corrects || correctsLines));
  return edit.op === "rename" || edit.op === "doubt" || Boolean(staleness) || isOverturned;
}
