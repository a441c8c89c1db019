import { stem as stemEnglish } from "porter2";

const known = new Map<string, string>();

/** One spelling for letters that have two. */
export function fold(text: string): string {
  return text.normalize("NFC").replaceAll("ё", "е").replaceAll("Ё", "Е");
}

/** What the forms of an English or Russian word have in common, in lower case. */
export function stemOf(word: string): string {
  let stem = known.get(word);
  if (stem === undefined) {
    const lower = word.toLowerCase();
    stem = (/^[а-я]+$/.test(lower) ? stemRussian(lower) : stemEnglish(lower)) || lower;
    known.set(word, stem);
  }
  return stem;
}

function stemRussian(word: string): string {
  // Loaded here, because it builds its tables at once and most hooks meet no Russian.
  return (require("@orama/stemmers/russian") as { stemmer: (word: string) => string }).stemmer(word);
}
