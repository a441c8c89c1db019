// The passages of the code that bear most on a line.

import { clip, type LineRange, overlaps } from "../../base/text.ts";
import { declaredIn, holdsWord, isCodeFile, isTestFile } from "../../code/work-tree.ts";
import { rarity as rarityAmong } from "../../text/rank.ts";
import { termsOf } from "../../text/words.ts";
import type { WikiLine } from "./lines.ts";
import { filesNamed, type Survey, stringsOf } from "./survey.ts";

/** `names` are those of the line that it holds. `score` is for all else that speaks for it. */
export type Passage = LineRange & { file: string; text: string; names: string[]; score: number };
/** How rare each of a line's names is in the repository. */
type Rarity = Map<string, number>;

const MAX_FILES = 6;
const MAX_PASSAGES = 5;
const MAX_PLACES_A_FILE = 40;
const LINES_ABOVE = 4;
const LINES_BELOW = 10;
const LINES_BELOW_DECLARATION = 24;
const MAX_SOURCE_LINE_CHARS = 200;
const DECLARATION_SCORE = 4;
const CITED_FILE_SCORE = 4;
const SHARED_WORD_SCORE = 0.4;
/** Tests and documents say what the code does at second hand. */
const SECOND_HAND_SHARE = 0.4;
/** What a name is still worth once a passage has shown it. */
const REPEAT_SHARE = 0.2;

/** Best first. No two overlap, and each tends to show a name that the earlier ones do not. */
export async function findPassages(survey: Survey, line: WikiLine): Promise<Passage[]> {
  const { files, holders } = survey;
  const rarityOf = (name: string): number => rarityAmong(holders.get(name)?.length ?? 0, files.length);
  const rarity: Rarity = new Map(stringsOf(line.names).map((name) => [name, rarityOf(name)]));
  const cited = line.names.flatMap((name) => filesNamed(survey, name).slice(0, MAX_FILES));
  const words = new Set(termsOf(line.block.words));
  const candidates: Passage[] = [];
  for (const file of chooseFiles(survey, rarity, cited)) {
    const bonus = cited.includes(file) ? CITED_FILE_SCORE : 0;
    const found = passagesIn(await survey.read(file), [...rarity.keys()], words);
    candidates.push(...found.map((each) => ({ ...each, file, score: each.score + bonus })));
  }
  return choosePassages(candidates, rarity);
}

const shareOf = (file: string): number => (isCodeFile(file) && !isTestFile(file) ? 1 : SECOND_HAND_SHARE);

function chooseFiles({ holders }: Survey, rarity: Rarity, cited: string[]): string[] {
  const scores = new Map(cited.map((file) => [file, CITED_FILE_SCORE]));
  for (const [name, weight] of rarity) {
    for (const { file, declares } of holders.get(name) ?? []) {
      scores.set(file, (scores.get(file) ?? 0) + weight + (declares ? DECLARATION_SCORE : 0));
    }
  }
  const best = [...scores].sort(([a, first], [b, second]) => second * shareOf(b) - first * shareOf(a));
  return best.slice(0, MAX_FILES).map(([file]) => file);
}

/** Around each place that has one of the names. In a cited file that has none, the line's words must do. */
function passagesIn(source: string[], names: string[], words: Set<string>): Omit<Passage, "file">[] {
  const namesIn = (text: string): string[] => names.filter((name) => holdsWord(text, name));
  const named = source.flatMap((text, index) => (namesIn(text).length > 0 ? index : []));
  const everyFew = (): number[] => [...source.keys()].filter((index) => index % LINES_ABOVE === 0);
  return (named.length > 0 ? named.slice(0, MAX_PLACES_A_FILE) : everyFew()).map((place) => {
    const declares = declaredIn([source[place] ?? ""]).some((name) => names.includes(name));
    const [start, end] = [Math.max(0, place - LINES_ABOVE), place + (declares ? LINES_BELOW_DECLARATION : LINES_BELOW)];
    const shown = source.slice(start, end).map((each) => clip(each, MAX_SOURCE_LINE_CHARS));
    const text = shown.join("\n");
    const shared = new Set(termsOf(text).filter((term) => words.has(term))).size;
    const score = shared * SHARED_WORD_SCORE + (declares ? DECLARATION_SCORE : 0);
    return { start, end, text, names: namesIn(text), score };
  });
}

function choosePassages(candidates: Passage[], rarity: Rarity): Passage[] {
  const worth = new Map(rarity);
  const worthOf = ({ file, names, score }: Passage): number =>
    names.reduce((sum, name) => sum + (worth.get(name) ?? 0), score) * shareOf(file);
  const chosen: Passage[] = [];
  for (let left = candidates; left.length > 0 && chosen.length < MAX_PASSAGES; ) {
    const best = left.reduce((most, each) => (worthOf(each) > worthOf(most) ? each : most));
    chosen.push(best);
    for (const name of best.names) worth.set(name, (worth.get(name) ?? 0) * REPEAT_SHARE);
    left = left.filter((each) => each.file !== best.file || !overlaps([best], each));
  }
  return chosen;
}
