// The one tokeniser. `wordsOf` gives a text's wording, and `termsOf` what it is about.
// A term is a word's stem, a `=name`, a `/path` or a `"quote`.

import { stem as stemEnglish } from "porter2";
import { remembering } from "../base/lists.ts";

export const WORD = /[\p{L}\p{M}\p{N}]+/gu;

// Hooks use the patterns below. They name ranges of letters, since a Unicode class takes a millisecond to compile.

/** A word, or several that are joined as in `retry_queue` and `retry.ts`; or a run of Chinese, Japanese or Korean. */
const TOKEN = /[\w\u00c0-\u1fff]+(?:\.[\w\u00c0-\u1fff]+)*|[\u3040-\u9fff\uac00-\ud7af]+/g;
const PART = /[A-Z]+(?![a-z\u00c0-\u1fff])|[A-Z]?[a-z\u00c0-\u1fff]+/g;
const PLAIN_WORD = /^[A-Z]?[a-z\u00c0-\u1fff]+$|^[A-Z]+s?$/;
const AMOUNT = /^[\d.]+(?:m?s|[hdkx]|min|[kmg]b|px|st|nd|rd|th)$/i;
const UNSPACED = /[\u3040-\u9fff\uac00-\ud7af]/;
const MAX_TOKEN_CHARS = 60;
/** Words of one family, such as "migrate" and "migration", agree in this many letters. */
const ROOT_LETTERS = 4;

export type Token = { text: string; terms: string[] };

export const nameTerm = (name: string): string => `=${name.toLowerCase()}`;
export const isName = (term: string): boolean => term[0] === "=";
export const pathTerm = (file: string): string => `/${file.toLowerCase().replace(/\s/g, "_")}`;

/** Of an article that cites the folder, or anything in it. */
export const folderTerm = (folder: string): string => pathTerm(`${folder}/`);

/** A quotation is known by its first three words. */
export function quoteTerms(text: string): string[] {
  const opening = /^\s*([a-z\u00c0-\u1fff']+) ([a-z\u00c0-\u1fff']+) ([a-z\u00c0-\u1fff']+)/.exec(text.toLowerCase());
  return opening ? [`"${opening.slice(1).join("_")}`] : [];
}

/** One spelling for letters that have two. */
export function fold(text: string): string {
  return text.normalize("NFC").replaceAll("ё", "е").replaceAll("Ё", "Е");
}

/** Whether it has Chinese, Japanese or Korean, where no space tells that a word ends. */
export const isUnspaced = (text: string): boolean => UNSPACED.test(text);

/** Every word and number in order, in lower case: "Don't retry_3" gives "dont", "retry" and "3". */
export function wordsOf(text: string): string[] {
  return fold(text.normalize("NFKC")).toLowerCase().replace(/['’]/g, "").match(WORD) ?? [];
}

/** For each word or name in order, its terms. A name comes before the words that it is made of. */
export const tokensOf = createTokeniser((word) => word.length > 1 && !COMMON_WORDS.has(word));
/** The same, with terms for the common words too. */
export const allTokensOf = createTokeniser(() => true);

/** "The retryCharge fails" gives "=retrycharge", "retri", "charg" and "fail". */
export function termsOf(text: string): string[] {
  const all: string[] = [];
  for (const { terms } of tokensOf(text)) all.push(...terms);
  return all;
}

type WordTest = (word: string) => boolean;

function createTokeniser(counts: WordTest): (text: string) => Token[] {
  const tokenOf = remembering((text): Token => ({ text, terms: termsOfToken(text, counts) }));
  return (text) => (fold(text).match(TOKEN) ?? []).map(tokenOf);
}

function termsOfToken(token: string, counts: WordTest): string[] {
  // Each pair of characters stands for a word.
  if (isUnspaced(token)) return [...token.slice(1)].map((second, index) => token[index] + second);
  if (token.length > MAX_TOKEN_CHARS) return [];
  if (PLAIN_WORD.test(token)) return stemsOf([token], counts);
  if (AMOUNT.test(token)) return [];
  if (/^[\d._]+$/.test(token)) return /^\d{3,5}$/.test(token) ? [token] : [];
  const parts = token.includes(".")
    ? token.split(".").flatMap((piece) => termsOfToken(piece, counts))
    : stemsOf(token.match(PART) ?? [], counts);
  return token.length > 2 ? [nameTerm(token), ...parts] : parts;
}

function stemsOf(words: string[], counts: WordTest): string[] {
  const lower = words.map((word) => word.toLowerCase());
  return lower.filter(counts).map(stemOf);
}

/** What the forms of an English or Russian word have in common. The word is in lower case. */
export const stemOf = remembering((word) => (/^[а-я]+$/.test(word) ? stemRussian(word) : stemEnglish(word)) || word);

/** Rougher than a stem, for telling whether one text may be a rewording of another. */
export const rootOf = (word: string): string => stemOf(word).slice(0, ROOT_LETTERS);

function stemRussian(word: string): string {
  // Loaded here, because it builds its tables at once and most hooks meet no Russian.
  return (require("@orama/stemmers/russian") as { stemmer: (word: string) => string }).stemmer(word);
}

// Words that say nothing of a text's subject. In a small wiki each of them is rare, so counting cannot find them.

const ENGLISH = `a about above actually after again against ago all almost along already also although always am an and
another any anyone anything anyway are aren arent around as ask asked asks at away back bad be because been before
being below best better between big bit both but by came can cannot cant check come comes could couldn couldnt did
didn didnt do does doesn doesnt doing don done dont down during each either else enough etc even ever every everything
far feel feels few fine first fix fixed for from further get gets getting give given gives go goes going gone good got
great had has hasn have haven havent having he hello help her here hey hi him his how however if im in instead into is
isn isnt it its itself ive just keep keeps kind know last least less let lets like likely little ll look looked
looking looks lot made make makes making many may maybe me mean means might more most much must my need needed needs
never new next nice no nor not nothing now of off often oh ok okay on once one ones only onto or other others our out
over own per perhaps please pls pretty probably put quite rather re really right said same say says see seem seems
seen several she should shouldn show shown shows since so some someone something sometimes soon sorry still stuff such
sure take takes tell than thank thanks that thats the their them then there theres these they thing things think this
those though three through to too took tried try trying two under until up upon us use used uses using ve very via want
wanted wants was wasn wasnt way we well went were what whats when whenever where whether which while who whole whose why
will with within without won wont work worked works would wouldn wrong yeah yes yet you your add added adds`;

const RUSSIAN = `без более больше будет будто бы был была были было быть вам вас ведь весь во вообще вот все всегда всего
всех вы где да давай даже для до добавь его ее ей ему если есть еще же за зачем здесь из или им их как какая какие какой
когда который которая которые кто куда ли либо лучше между меня мне много мог может можешь можно мой мы на над надо нам
нас наш не него нее нет ни нибудь них ничего но ну нужен нужна нужно об один ок он она они оно опять от очень перед по
под пожалуйста пока после посмотри потом потому почему при про просто раз сам сделай сделать себе себя сейчас со спасибо
так также такое такой там тебе тебя тем теперь то тогда того тоже только том тот тут ты уж уже хорошо хоть хочу чего чем
через что чтоб чтобы эта эти этих это этого этой этом этот эту`;

export const COMMON_WORDS = new Set(`${ENGLISH} ${RUSSIAN}`.split(/\s/));
