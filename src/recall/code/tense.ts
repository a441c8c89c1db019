// Whether words describe the code as it is, or on purpose as it was, might be, or must not be.

import type { Block } from "../../wiki/article.ts";
import { articleOf } from "../../wiki/article.ts";
import type { Page } from "../../wiki/layout.ts";
import { describePage, fieldOf, splitFrontmatter } from "../../wiki/page.ts";

/** The words of a sentence on each side of a code span. */
export type Setting = { before: string; after: string };

const SETTING_CHARS = 300;
const HEAD_CHARS = 600;
const SENTENCE_END = /(?<!\b(?:e\.g|i\.e|vs|etc))[.!?]\s/;
const CLAUSE_END = /[;:()—|]|, (?:and|but|so|which|because|since|while) | - /;

/** `nth` counts the same span's earlier places in the block. */
export function settingOf(words: string, span: string, nth: number): Setting {
  const written = `\`${span}\``;
  const parts = words.split(written);
  const before = parts
    .slice(0, nth + 1)
    .join(written)
    .slice(-SETTING_CHARS);
  const after = parts
    .slice(nth + 1)
    .join(written)
    .slice(0, SETTING_CHARS);
  return { before: before.split(SENTENCE_END).at(-1) ?? "", after: after.split(SENTENCE_END)[0] ?? "" };
}

/** Without other spans' text and emphasis, so that only the writer's own words are read. */
const plain = (text: string): string => text.replace(/`[^`]*`/g, "§").replace(/[*_]/g, "");
const anyOf = (words: string): string => `(?<!\\p{L})(?:${words})(?!\\p{L})`;

const GONE = "removed|deleted|dropped|renamed|replaced|moved|retired|reverted|superseded|abandoned|rejected|deprecated";
/** Further spans of a list, and a noun or two: "`a`, `b` and `c` helpers were removed". */
const LIST = "(?:[\\s,/§]|and|or|и|или)*";
const FEW_WORDS = "(?:[\\p{L}'-]+ ){0,3}";
const PAST_BEFORE = new RegExp(
  `${anyOf(
    `formerly|previously|originally|used to|no longer|instead of|rather than|in favou?r of|unlike|` +
      `replac(?:es|ing)|supersedes|tried|bring back|reintroduce|` +
      `раньше|ранее|прежде|вместо|больше не|удалили|убрали|переименовали|заменили|заменяет|пробовали`,
  )}.{0,60}$|${anyOf(
    `old|older|former|previous|legacy|obsolete|original|(?:${GONE})(?! (?:to|by|with|into|in) )|removal of|migrated from|switched from|` +
      `бывш\\p{L}+|стар\\p{L}+|прежн\\p{L}+`,
  )} ${FEW_WORDS}${LIST}$`,
  "iu",
);
const PAST_AFTER = new RegExp(
  `^${LIST}(?:\\(|[)—:-] )?${FEW_WORDS}(?:${anyOf(
    `(?:was|were|has been|have been)(?: \\p{L}+)? (?:${GONE})|(?:is|are) (?:now )?(?:gone|obsolete|deprecated|banned|forbidden)|` +
      `no longer|used to|became|(?:удал[её]н|переименован|замен[её]н|запрещ[её]н)\\p{L}*|больше не`,
  )}|(?<=^[ (—:-]*)${anyOf(`${GONE}|legacy`)})|^ ?(?:→|->) ?§`,
  "iu",
);

/** Whether the words near a span already say that the thing has gone. */
export function tellsOfPast({ before, after }: Setting): boolean {
  const clause =
    plain(before)
      .replace(/[:(] ?$/, "")
      .split(CLAUSE_END)
      .at(-1) ?? "";
  return PAST_BEFORE.test(clause.replace(/ ?$/, " ")) || PAST_AFTER.test(plain(after));
}

const UNREAL = new RegExp(
  anyOf(
    "not|no|never|\\w+n't|cannot|avoid|without|if|would|could|might|will|should|e\\.g|example|such as|like|say|" +
      "propos\\w+|consider\\w*|plan\\w*|todo|не|нет|нельзя|без|если|бы|будет|например",
  ),
  "iu",
);

/** Whether the thing is named as an example, a wish or something to avoid, which the code need never have held. */
export function isUnreal({ before, after }: Setting): boolean {
  return UNREAL.test(plain(before)) || /^ (?:would|could|might|will|does not exist|бы|будет) /.test(plain(after));
}

const RECORD_WORDS =
  "plans?|proposals?|rfcs?|adrs?|decision[ _-](?:records?|log)|change[ _-]?logs?|release[ _-]notes|releases|archived?|" +
  "post-?mortems?|retrospectives?|roadmap|migration[ _-]guide|investigation|audit|recommendations";
const RECORD_FOLDER = new RegExp(
  `(?:^|/)[._]?(?:${RECORD_WORDS}|decisions|specs|bug-?fixes|incidents|reports|tasks|completed|history|drafts|blog)/`,
  "i",
);
const RECORD_NAME = new RegExp(
  `(?:^|[^a-z])(?:${RECORD_WORDS})$|^(?:adr|rfc|plan|proposal)(?![a-z])|^(?:history|changes|news)$|(?:19|20)\\d\\d[-_.]?[01]\\d[-_.]?[0-3]\\d|v\\d+(?:\\.|[ _-]to[ _-]v?)\\d`,
  "i",
);
const STATUS =
  /\b(?:draft|propos|accept|approv|reject|supersed|deprecat|implemented|complete|done|resolved|archiv|plan|review|in progress|to do)/i;
/** A date or an author at the head of a page, or an opening that says which time it describes. */
const OF_ITS_TIME =
  /^\W*(?:date\W+.*(?:19|20)\d\d|authors?\W*:)|\bas of\b[^.]{0,40}\d|\bthis (?:is an? (?:\w+ )?(?:plan|proposal|draft)|\w+ proposes)\b|по состоянию на/im;
/** The headings of a text that argues for a change. A description of what exists has one at most. */
const PROPOSAL_HEADING =
  /^\W*(?:\d\W*)?(?:non-?goals|proposal|proposed|open questions|next steps|rollout|implementation plan|alternatives|prior (?:art|work)|future (?:work|possibilities)|recommendations?|(?:phase|milestone) \d|acceptance criteria|success criteria|consequences)/i;

/** A plan, changelog or decision record tells of its own time. It is known by its name, status, date or headings. */
export function isRecord(page: Page): boolean {
  const { yaml, body } = splitFrontmatter(page.text);
  const names = [page.path.replace(/^.*\/|(?:\.[a-z]{2})?\.md$/gi, ""), describePage(page).title];
  const head = body.slice(0, HEAD_CHARS);
  const status = fieldOf(yaml, "status") ?? /^\W*status\W*:(.*)/im.exec(head)?.[1];
  const headings = articleOf(page).blocks.flatMap(({ heading }) => PROPOSAL_HEADING.exec(heading?.text ?? "") ?? []);
  return (
    RECORD_FOLDER.test(page.path) ||
    names.some((name) => RECORD_NAME.test(name)) ||
    STATUS.test(status ?? "") ||
    OF_ITS_TIME.test(head) ||
    new Set(headings.map((text) => text.toLowerCase().replace(/[^a-z]/g, ""))).size > 1
  );
}

const PAST_HEADING = new RegExp(
  `${anyOf("changelog|alternatives|rejected|deprecated|removed|legacy|historical|миграция|отвергнут\\p{L}+")}|` +
    `^\\W*(?:history|before|история)\\W*$|^\\W*(?:migrating|upgrading|v?\\d+\\.\\d+\\.\\d)|\\d{4}-\\d\\d-\\d\\d`,
  "iu",
);

/** Whether a heading above the block, the page's title aside, says that it tells of the past. */
export function isPastSection({ section, heading }: Block): boolean {
  return [...section.slice(1), heading?.text ?? ""].some((text) => PAST_HEADING.test(text));
}

const PAST_COLUMN = new RegExp(anyOf("old|before|previous|former|legacy|original|removed|было|стар\\p{L}+"), "iu");

/** Whether a span stands in a table's column of old names. */
export function isInPastColumn({ kind, text, parent }: Block, span: string): boolean {
  if (kind !== "row") return false;
  const cellsOf = (row = ""): string[] =>
    row
      .trim()
      .replace(/^\|/, "")
      .split(/(?<!\\)\|/);
  const column = cellsOf(text).findIndex((cell) => cell.includes(span));
  return PAST_COLUMN.test(cellsOf(parent?.children[0]?.text)[column] ?? "");
}
