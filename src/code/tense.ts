// Whether a sentence names a thing as the code has it, or on purpose as it was, might be, or must not be.
// The patterns read the sentence with § in the place of each other code span.

/** The words of a sentence on each side of a code span. */
export type Setting = { before: string; after: string };

const SETTING_CHARS = 300;
const SENTENCE_END = /(?<!\b(?:e\.g|i\.e|vs|etc))[.!?]\s/;
const CLAUSE_END = /[;:()—|]|, (?:and|but|so|which|because|since|while) | - /;

/** A pattern for any of a list of whole words or phrases. */
export function anyOf(list: string): string {
  return `(?<!\\p{L})(?:${list.split(/,\s+/).join("|")})(?!\\p{L})`;
}

const matching = (...patterns: string[]): RegExp => new RegExp(patterns.join("|"), "iu");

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

const PAST_BEFORE = matching(`${PAST_CLAUSE}.{0,60}$`, `${PAST_THING} (?:the |an? )?${NOUN}${LIST}$`);
const PAST_AFTER = matching(`^${LIST}(?:[()—:-] ?)?${NOUN}${HAS_GONE}`, `^[ (—:-]*${GONE}`, "^ ?(?:→|->) ?§");
const UNREAL_BEFORE = matching(
  anyOf(`not, no, never, \\w+n't, cannot, avoid, without, if, would, could, might, will, should, e\\.g, example, such as,
    like, say, propos\\w+, consider\\w*, plan\\w*, todo, не, нет, нельзя, без, если, бы, будет, например`),
);
const UNREAL_AFTER = matching(`^ ${anyOf("would, could, might, will, does not exist, бы, будет")}`);

/** `nth` counts the same span's earlier places in the block. */
export function settingOf(words: string, span: string, nth: number): Setting {
  const written = `\`${span}\``;
  const parts = words.split(written);
  const [before, after] = [parts.slice(0, nth + 1).join(written), parts.slice(nth + 1).join(written)];
  return {
    before: before.slice(-SETTING_CHARS).split(SENTENCE_END).at(-1) ?? "",
    after: after.slice(0, SETTING_CHARS).split(SENTENCE_END)[0] ?? "",
  };
}

/** Without emphasis and other spans' text, so that only the writer's own words are read. */
const plain = (text: string): string => text.replace(/`[^`]*`/g, "§").replace(/[*_]/g, "");

/** Whether the words near a span already say that the thing has gone. */
export function tellsOfPast({ before, after }: Setting): boolean {
  // "Removed: `a`" and "the old helper (`a`)" are one clause each.
  const leading = plain(before).replace(/ ?[:(]? ?$/, " ");
  return PAST_BEFORE.test(leading.split(CLAUSE_END).at(-1) ?? "") || PAST_AFTER.test(plain(after));
}

/** Whether the thing is named as an example, a wish or something to avoid, which the code need never have held. */
export function isUnreal({ before, after }: Setting): boolean {
  return UNREAL_BEFORE.test(plain(before)) || UNREAL_AFTER.test(plain(after));
}
