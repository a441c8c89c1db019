// Words that name a thing on purpose as it was, or might be: sentences, columns, sections, and whole pages such as
// plans and changelogs. The patterns read a sentence with § in the place of each other code span.

import { articleOf, type Block } from "../wiki/article.ts";
import { describePage, fieldOf, splitFrontmatter } from "../wiki/frontmatter.ts";
import type { Page } from "../wiki/layout.ts";

/** The words of a sentence on each side of a code span. */
export type Surroundings = { before: string; after: string };

const SURROUNDING_CHARS = 300;
const SENTENCE_END = /(?<!\b(?:e\.g|i\.e|vs|etc))[.!?]\s/;
const CLAUSE_END = /[;:()—|]|, (?:and|but|so|which|because|since|while) | - /;

/** A pattern for any of a list of whole words or phrases. */
function anyOf(list: string): string {
  return `(?<!\\p{L})(?:${list.split(/,\s+/).join("|")})(?!\\p{L})`;
}

const matching = (...patterns: string[]): RegExp => new RegExp(patterns.join("|"), "imu");

const GONE = anyOf(`removed, deleted, dropped, renamed, replaced, moved, retired, reverted, superseded, abandoned,
  rejected, deprecated`);
const USED_TO = "(?<!(?:is|are|be|was|were) (?:\\p{L}+ )?)used to";
/** The other spans of a list. */
const LIST = "(?:[\\s,/§]|and|or|и|или)*";
/** As in "the old helper `a`" and "`a` helper was removed". */
const NOUN = "(?:[\\p{L}'-]+ )?";

/** These put the rest of their clause in the past. */
const PAST_CLAUSE = anyOf(`formerly, previously, originally, ${USED_TO}, no longer, instead of, rather than,
  in favou?r of, (?:we|I) tried, (?:migrated|switched) from, раньше, ранее, прежде, вместо, больше не, пробовали`);
/** These tell only of the thing that follows them. */
const PAST_THING = anyOf(`old, older, former, previous, legacy, obsolete, original, ${GONE}(?! (?:to|by|with|into|in) ),
  removal of, replac(?:es|ing), supersedes, bring back, reintroduce, бывш\\p{L}+, стар\\p{L}+, прежн\\p{L}+, удалили,
  убрали, переименовали, заменили, заменяет`);
const HAS_GONE = anyOf(`(?:was|were|has been|have been)(?: \\p{L}+)? ${GONE}, ${USED_TO}, became, no longer exists?,
  (?:is|are) (?:now )?(?:gone|obsolete|deprecated|banned|forbidden|no longer), больше нет,
  (?:удал[её]н|переименован|замен[её]н|запрещ[её]н)\\p{L}*`);

const IS_NOW = "^ (?:(?:is|are) now (?:called |named )?|теперь (?:называется )?)§";
/** In a sentence with such a word, the `a` of "`a` to `b`" is an old name, however far from the word it stands. */
const RENAME = matching(anyOf("renam\\w+, moved, changed, switched, переимен\\p{L}+"));
const TO_NEW_NAME = /^ (?:to|в) §/;

const PAST_BEFORE = matching(`${PAST_CLAUSE}.{0,60}$`, `${PAST_THING} (?:the |an? )?${NOUN}${LIST}$`);
const PAST_AFTER = matching(`^${LIST}(?:[()—:-] ?)?${NOUN}${HAS_GONE}`, `^[ (—:-]*${GONE}`, "^ ?(?:→|->) ?§", IS_NOW);
const UNREAL_BEFORE = matching(
  anyOf(`not, no, never, \\w+n't, cannot, avoid, without, if, would, could, might, will, should, e\\.g, example, such as,
    like, say, propos\\w+, consider\\w*, plan\\w*, todo, не, нет, нельзя, без, если, бы, будет, например`),
);
const UNREAL_AFTER = matching(`^ ${anyOf("would, could, might, will, does not exist, бы, будет")}`);

const HEAD_CHARS = 600;
const KINDS =
  anyOf(`plans?, proposals?, rfcs?, adrs?, decision.(?:records?|log), change.?logs?, release.notes, releases,
  archived?, post-?mortems?, retrospectives?, roadmap, migration.guide, investigation, audit, recommendations,
  refactor(?:ing)?`);
/** As the end of a page's name, these are as likely to be its subject: "background tasks". */
const FOLDER_KINDS = anyOf("decisions, specs, bug-?fixes, incidents, reports, tasks, completed, history, drafts, blog");
const RECORD_FOLDER = matching(`${KINDS}/`, `(?:^|/)[._]?${FOLDER_KINDS}/`);
const RECORD_NAME = matching(
  `${KINDS}$`,
  `^${anyOf("adr, rfc, plan, proposal")}`,
  "^(?:history|changes|news)$",
  "^(?:pr|issue)\\W+\\d",
  "(?:19|20)\\d\\d[-_.]?[01]\\d[-_.]?[0-3]\\d",
  "v\\d+(?:\\.|.to.v?)\\d",
);
const STATUS = matching(
  anyOf(`draft, propos\\w+, accepted, approved, rejected, superseded, deprecated, implemented, completed?, done,
    resolved, archived, plan\\w*, review, in progress, to do`),
);
const OPENING_OF_RECORD = matching(
  "^\\W*date\\W+.*(?:19|20)\\d\\d",
  "^\\W*authors?\\W*:",
  "\\bas of\\b[^.]{0,40}\\d",
  "\\bthis is an? (?:\\w+ )?(?:plan|proposal|draft)\\b",
  "\\bthis \\w+ proposes\\b",
  "по состоянию на",
);
/** A text that argues for a change has several of these headings. A description of what exists has one at most. */
const PROPOSAL_HEADING = matching(
  `(?<=^[\\W\\d]{0,9})${anyOf(`non-?goals, proposal, proposed, open questions, next steps, rollout, implementation plan,
    alternatives, prior (?:art|work), future (?:work|possibilities), recommendations?, (?:phase|milestone) \\d,
    (?:acceptance|success) criteria, consequences`)}`,
);
const PAST_HEADING = matching(
  anyOf("changelog, alternatives, rejected, deprecated, removed, legacy, historical, миграция, отвергнут\\p{L}+"),
  "^\\W*(?:history|before|история)\\W*$",
  "^\\W*(?:migrating|upgrading|v?\\d+\\.\\d+\\.\\d)",
  "\\d{4}-\\d\\d-\\d\\d",
);
const PAST_COLUMN = matching(anyOf("old, before, previous, former, legacy, original, removed, было, стар\\p{L}+"));

/** `nth` counts the same span's earlier places in the block. */
export function surroundingsOf(words: string, span: string, nth: number): Surroundings {
  const written = `\`${span}\``;
  const parts = words.split(written);
  const [before, after] = [parts.slice(0, nth + 1).join(written), parts.slice(nth + 1).join(written)];
  return {
    before: before.slice(-SURROUNDING_CHARS).split(SENTENCE_END).at(-1) ?? "",
    after: after.slice(0, SURROUNDING_CHARS).split(SENTENCE_END)[0] ?? "",
  };
}

/** Without emphasis and other spans' text, so that only the writer's own words are read. */
const plain = (text: string): string => text.replace(/`[^`]*`/g, "§").replace(/[*_]/g, "");

/** Whether the words near a span already say that the thing has gone. */
export function tellsOfPast({ before, after }: Surroundings): boolean {
  // "Removed: `a`" and "the old helper (`a`)" are one clause each.
  const leading = plain(before).replace(/ ?[:(]? ?$/, " ");
  if (TO_NEW_NAME.test(plain(after)) && RENAME.test(plain(before + after))) return true;
  return PAST_BEFORE.test(leading.split(CLAUSE_END).at(-1) ?? "") || PAST_AFTER.test(plain(after));
}

/** Whether the thing is named as an example, a wish or something to avoid, which the code need never have held. */
export function isUnreal({ before, after }: Surroundings): boolean {
  return UNREAL_BEFORE.test(plain(before)) || UNREAL_AFTER.test(plain(after));
}

/** A record is known by its folder, name or title, by a status, date or author at its head, or by its headings. */
export function isOfItsTime(page: Page): boolean {
  const { yaml, body } = splitFrontmatter(page.text);
  const names = [page.path.replace(/^.*\/|(?:\.[a-z]{2})?\.md$/gi, ""), describePage(page).title];
  const head = body.slice(0, HEAD_CHARS);
  const status = fieldOf(yaml, "status") ?? /^\W*status\W*:(.*)/im.exec(head)?.[1];
  const headings = articleOf(page).blocks.flatMap(({ heading }) => PROPOSAL_HEADING.exec(heading?.text ?? "") ?? []);
  return (
    RECORD_FOLDER.test(page.path) ||
    names.some((name) => RECORD_NAME.test(name)) ||
    STATUS.test(status ?? "") ||
    OPENING_OF_RECORD.test(head) ||
    new Set(headings.map((text) => text.toLowerCase())).size > 1
  );
}

/** Whether a heading above the block, the page's title aside, says that it tells of the past. */
export function isPastSection({ section, heading }: Block): boolean {
  return [...section.slice(1), heading?.text ?? ""].some((text) => PAST_HEADING.test(text));
}

/** Whether a span stands in a table's column of old names. */
export function isInPastColumn({ kind, text, parent }: Block, span: string): boolean {
  if (kind !== "row") return false;
  const cellsOf = (row = ""): string[] => row.replace(/^\s*\|/, "").split(/(?<!\\)\|/);
  const column = cellsOf(text).findIndex((cell) => cell.includes(span));
  return PAST_COLUMN.test(cellsOf(parent?.children[0]?.text)[column] ?? "");
}
