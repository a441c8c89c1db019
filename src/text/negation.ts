// What code can tell of a sentence's meaning from its words alone. It is rough, so it errs towards letting a text pass.
import { missingFrom, namesIn } from "./identifiers.ts";
import { rootOf, wordsOf } from "./words.ts";

/** A word that carries meaning, as its stem. `before` and `after` are its neighbours in its clause. */
type Term = { stem: string; denied: boolean; before?: string; after?: string };

const setOf = (words: string): Set<string> => new Set(words.split(" "));
const DENIALS = setOf("not no never cannot nor neither without не нет ни никогда нельзя без");
const FILLERS = setOf(
  "the and for are was were been being has have had does did will would shall should must may might can could its " +
    "this that these those with from into onto than then there they them their our you your any all each every also " +
    "only now still always ever longer more just such which what who how one per via yet already " +
    "это эта этот эти для при как что его они был была было были будет будут быть уже еще всегда теперь больше только " +
    "все или надо нужно можно должен должна должно должны",
);
const CLAUSE_END = /[.,;:!?()—]\s|\n|\s(?:because|but|so|unless|when|if|since|while|потому|но|если|когда)\s/;
const ENGLISH = /\b(?:the|is|are|of|and|to|with|because|it|not|for|be|must|never|on|at|after|from|now|by)\b/i;
const CHANGE =
  /\b(?:no longer|any ?more|instead|wrong|lifted|allowed|fine|safe|forbidden|banned|stop\w*|dropped|removed|disabled|enabled|reversed)\b|больше не|вместо|неверн|разреш|запре[тщ]|отмен|отключ|включ/i;
/** Of the shorter text. Two notes on different matters in one project share less. */
const SAME_MATTER_SHARE = 0.25;

export function isDenial(word: string): boolean {
  return (
    DENIALS.has(word) || /^(?:do|does|did|ca|wo|is|are|was|were|has|have|had|[a-z]+ould|must|need)n['’]?t$/.test(word)
  );
}

export function sentencesOf(text: string): string[] {
  return text
    .split(/(?<=[.!?])(?<!\b(?:e\.g|i\.e|etc|vs)\.)\s+|(?<=。)|\n/)
    .filter((sentence) => /[\p{L}\p{N}]/u.test(sentence));
}

function termsOf(text: string): Term[] {
  const plain = text.normalize("NFC").replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
  return plain.toLowerCase().split(CLAUSE_END).flatMap(termsOfClause);
}

function termsOfClause(clause: string): Term[] {
  const terms: Term[] = [];
  let denied = false;
  for (const word of wordsOf(clause)) {
    if (isDenial(word)) denied = true;
    else if (/^\D{3}/.test(word) && !FILLERS.has(word)) {
      terms.push({ stem: rootOf(word), denied });
      denied = false;
    }
  }
  return terms.map((term, index) => ({ ...term, before: terms[index - 1]?.stem, after: terms[index + 1]?.stem }));
}

/** How many different words of meaning a text has, and how many of them the other text has too. */
export function overlap(text: string, other: string): { all: number; shared: number } {
  const known = new Set(termsOf(other).map(({ stem }) => stem));
  const stems = [...new Set(termsOf(text).map(({ stem }) => stem))];
  return { all: stems.length, shared: stems.filter((stem) => known.has(stem)).length };
}

/** Whether the texts are in one language that these tests know. Otherwise their words say nothing of each other. */
export function isComparable(a: string, b: string): boolean {
  const isRussian = (text: string): boolean => /[а-я]{3}/i.test(text);
  return isRussian(a) ? isRussian(b) : !isRussian(b) && ENGLISH.test(b);
}

/** Whether `source` has one of the text's names or a fair share of its words, or is in another language. */
export function mayBeAbout(text: string, source: string): boolean {
  const { all, shared } = overlap(text, source);
  const names = namesIn(text);
  const sharesName = missingFrom(source, names).length < names.length;
  const needed = Math.min(all, overlap(source, "").all) * SAME_MATTER_SHARE;
  return sharesName || shared >= needed || !isComparable(text, source);
}

/** The terms of `now` that `was` has with the opposite sign, and `alike` surroundings. */
function findFlips(was: string, now: string, alike: (a: Term, b: Term) => boolean): Term[] {
  const [old, fresh] = [termsOf(was), termsOf(now)];
  const holds = (terms: Term[], term: Term, denied: boolean): boolean =>
    terms.some((other) => other.stem === term.stem && other.denied === denied && alike(term, other));
  return fresh.filter(
    (term) => holds(old, term, !term.denied) && !holds(old, term, term.denied) && !holds(fresh, term, !term.denied),
  );
}

/** Whether a clause of `text` repeats one of `source`, but for a "not". */
export function contradicts(text: string, source: string): boolean {
  return findFlips(source, text, (a, b) => a.before === b.before && a.after === b.after).length > 0;
}

/** Whether `now` adds or drops a "not" of `was`, and the source does not bear that out. */
export function flipsUnasked(was: string, now: string, source: string): boolean {
  const flips = findFlips(was, now, (a, b) => a.before === b.before || a.after === b.after);
  if (flips.length === 0 || !isComparable(now, source)) return false;
  const said = termsOf(source);
  const { all, shared } = overlap(now, source);
  // A note may put it in other words, as in "a second attempt is allowed". It must then tell of a change.
  const tellsOfChange = CHANGE.test(source) && !contradicts(now, source);
  const agrees = ({ stem, denied }: Term): boolean =>
    shared >= Math.min(2, all) && said.some((term) => term.stem === stem && term.denied === denied);
  return !mayBeAbout(now, source) || !(tellsOfChange || flips.every(agrees));
}
