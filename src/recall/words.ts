// The terms by which a moment finds a line. There are four kinds: a word's stem, `=name`, `/path` and `"quote`.
// The patterns name ranges of letters, since one with a Unicode class takes a hook a millisecond to compile.

import { COMMON_WORDS } from "./common-words.ts";
import { fold, stemOf } from "./stems.ts";

/** A word, or several that are joined as in `retry_queue` and `retry.ts`; or a run of Chinese, Japanese or Korean. */
const TOKEN = /[\w\u00c0-\u1fff]+(?:\.[\w\u00c0-\u1fff]+)*|[\u3040-\u9fff\uac00-\ud7af]+/g;
const PART = /[A-Z]+(?![a-z\u00c0-\u1fff])|[A-Z]?[a-z\u00c0-\u1fff]+/g;
const PLAIN_WORD = /^[A-Z]?[a-z\u00c0-\u1fff]+$|^[A-Z]+s?$/;
const AMOUNT = /^[\d.]+(?:m?s|[hdkx]|min|[kmg]b|px|st|nd|rd|th)$/i;
const FIRST_IDEOGRAPH = "\u3040";
const MAX_TOKEN_CHARS = 60;

export type Token = { text: string; terms: string[] };

const known = new Map<string, Token>();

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

/** For each word or name in order, its terms. A name comes before the words that it is made of. */
export function tokensOf(text: string): Token[] {
  return (fold(text).match(TOKEN) ?? []).map((token) => {
    const found = known.get(token) ?? { text: token, terms: termsOfToken(token) };
    known.set(token, found);
    return found;
  });
}

export function termsOf(text: string): string[] {
  const all: string[] = [];
  for (const { terms } of tokensOf(text)) all.push(...terms);
  return all;
}

function termsOfToken(token: string): string[] {
  // These scripts have no spaces, so each pair of characters stands for a word.
  if (token >= FIRST_IDEOGRAPH) return [...token.slice(1)].map((second, index) => token[index] + second);
  if (token.length > MAX_TOKEN_CHARS) return [];
  if (PLAIN_WORD.test(token)) return wordTerm(token);
  if (AMOUNT.test(token)) return [];
  if (/^[\d._]+$/.test(token)) return /^\d{3,5}$/.test(token) ? [token] : [];
  const pieces = token.split(".");
  const parts = pieces.length > 1 ? pieces.flatMap(termsOfToken) : (token.match(PART) ?? []).flatMap(wordTerm);
  return token.length > 2 ? [nameTerm(token), ...parts] : parts;
}

function wordTerm(word: string): string[] {
  const lower = word.toLowerCase();
  return lower.length < 2 || COMMON_WORDS.has(lower) ? [] : [stemOf(lower)];
}
