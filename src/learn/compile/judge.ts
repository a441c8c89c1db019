// Whether the notes bear out what an edit did. Pure functions: each rule gives a fault for the model to mend, or nothing.

import { localDate } from "../../base/time.ts";
import { codeWordsIn, missingFrom, namesIn } from "../../text/identifiers.ts";
import { contradicts, flipsUnasked, isComparable, overlap } from "../../text/negation.ts";
import { type Effect, quoted, saidIn, withoutTargets } from "./effect.ts";
import { inventedGuard } from "./guard-checks.ts";
import { newestDate } from "./line-dates.ts";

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
  const rules = [
    placeholder,
    inventedName,
    inventedNumber,
    inventedGuard,
    turnedSense,
    unsupportedClaim,
    olderNote,
    changedRule,
  ];
  return rules.map((rule) => rule(effect)).find(Boolean);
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
