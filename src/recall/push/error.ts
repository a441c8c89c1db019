// The lines about a failed command. Most of its output is the same for every failure, so each of its messages is
// taken alone, and one line of the wiki must hold that message's rare names or its very words.

import { groupBy } from "../../base/lists.ts";
import { holdsSymptom, outputKey, symptomKey, withoutPassedTests } from "../../text/symptoms.ts";
import { quoteTerms, termsOf } from "../../text/words.ts";
import type { Passage } from "../lookup/digest.ts";
import { EVERYDAY_RARITY, type Lookup } from "../lookup/lookup.ts";
import { printAtSymptom } from "./given.ts";
import { bothEnds, type Clues, cluesOf, findBest, heldBy, type Match, type Weights } from "./match.ts";

/** What a task runner puts before each line, as in `@shop/web:build: `. */
const TASK_PREFIX = /^[^\s:]+(?::[^\s:]+)+(?<!\d): /;
/** A frame of a stack, an echoed command, or a quoted line of source. */
const NO_MESSAGE = /^\s*(?:at |File "|❯ |\$ |> |\d+ ?[│|]|goroutine |-->)/;
/** Where a fault is says little of what it is. A quoted package, such as '@shop/core', is no place. */
const PLACE = /^(?!['"]@[\w-]+\/[\w-]+['"]).*[/\\]|\.\w+[:(]\d/;
const FAILED_TEST = /(?:^|\s)(?:\(fail\)|[✗✘×●]|FAIL(?:ED)?:?|not ok)\s+\S/;
/** Where more tests fail, they share a cause, and their names say nothing of it. */
const MAX_FAILED_TESTS = 2;
const ALARM =
  /err|fail|fatal|panic|exception|warn|cannot|can't|unable|denied|refused|invalid|unauthori|forbidden|timed? ?out|unknown|\b[45]\d\d [a-z]|not |ошибк/i;
/** Above that of any guess. A longer symptom says more, and adds to it. */
const SYMPTOM_SCORE = 1000;
const MAX_OUTPUT_CHARS = 100_000;
const MAX_MESSAGES = 12;
const MAX_MESSAGE_CHARS = 300;
/** Plain words that stand apart in a line are weak evidence. */
const SCATTERED_SHARE = 0.75;
/** What does not sound like a fault needs this many times the evidence, and counts this little in the choice of articles. */
const CALM_DOUBT = 1.5;
const CALM_SHARE = 0.5;
/** How much it adds that the whole article is about the output. */
const TOPIC_SHARE = 0.1;

/** `exact` has its rare names, and the quotation that it opens with unless that is a stock message. */
type Message = Clues & { exact: Weights; enough: number };

const enoughFor = (mass: number): number => 1.5 + 0.4 * Math.sqrt(mass);

/** The lines whose symptom is in the output. This is no guess, so it comes before any. */
export function matchSymptoms(lookup: Lookup, output: string): Match[] {
  const filedWords = lookup.symptomWords();
  if (filedWords.length === 0) return [];
  const key = outputKey(output.slice(0, MAX_OUTPUT_CHARS));
  const said = new Set(key.split(" "));
  const lines = filedWords.filter((word) => said.has(word)).flatMap((word) => lookup.filed(`symptom ${word}`));
  return lines.flatMap(({ path, passage }) => {
    const symptom = passage.symptoms.find((each) => holdsSymptom(key, each));
    const digest = symptom && lookup.digest(path);
    if (!digest) return [];
    const passages = [{ ...passage, print: printAtSymptom(passage.print, symptom) }];
    return { lookup, path, digest, passages, score: SYMPTOM_SCORE + symptom.length, sought: new Map() };
  });
}

export function matchError(lookup: Lookup, output: string): Match[] {
  const read = readOutput(output);
  const alarms = read.alarms.map((text) => messageOf(lookup, text, 1));
  const others = read.others.map((text) => messageOf(lookup, text, CALM_DOUBT));
  const calm = [...others, cluesOf(lookup, read.places)].flatMap(({ weights }) => [...weights]);
  const weights = new Map([
    ...calm.map(([term, weight]) => [term, weight * CALM_SHARE] as const),
    ...alarms.flatMap((alarm) => [...alarm.weights]),
  ]);
  const telling = [...alarms, ...others].filter((message) => message.weights.size > 0);
  const line = (passage: Passage): number => {
    const scores = telling.map((message) => evidenceOf(passage, message) / message.enough);
    return Math.max(0, ...scores);
  };
  return findBest(lookup, { weights, line, article: (best, { topic }) => best + TOPIC_SHARE * topic });
}

/** A line that has a symptom says when it matters, so plain words count only in a message that is like that symptom. */
function evidenceOf({ terms, symptoms }: Passage, { weights, pairs, exact }: Message): number {
  const held = heldBy(terms, weights);
  if (held === 0) return 0;
  const together = heldBy(terms, pairs);
  if (heldBy(terms, exact) > 0) return held + together;
  if (symptoms.length > 0 && heldBy(` ${symptoms.flatMap(termsOf).join(" ")} `, pairs) <= EVERYDAY_RARITY) return 0;
  return together > 0 ? held + together : held * SCATTERED_SHARE;
}

function messageOf(lookup: Lookup, text: string, doubt: number): Message {
  const clues = cluesOf(lookup, text);
  for (const quote of text.split(/: |\. /).flatMap(quoteTerms)) {
    const { places, rarity } = lookup.term(quote);
    if (places.length > 0) clues.weights.set(quote, rarity);
  }
  const exact = new Map(
    [...clues.weights].filter(([term, weight]) => weight > (term.startsWith('"') ? EVERYDAY_RARITY : 1)),
  );
  return { ...clues, exact, enough: doubt * enoughFor(clues.mass) };
}

/** `alarms` are the messages that sound like a fault, and `places` the names of the files that they point at. */
function readOutput(output: string): { alarms: string[]; others: string[]; places: string } {
  const all = withoutPassedTests(output)
    .split("\n")
    .map((line) => line.slice(0, MAX_MESSAGE_CHARS).replace(TASK_PREFIX, ""))
    .filter((line) => line.trim() && !NO_MESSAGE.test(line));
  const failedTests = new Set(all.filter((line) => FAILED_TEST.test(line)).map(symptomKey));
  const lines = failedTests.size > MAX_FAILED_TESTS ? all.filter((line) => !FAILED_TEST.test(line)) : all;
  const loud = lines.filter((line) => ALARM.test(line));
  const withoutPlaces = (line: string): string => line.replace(/\S+/g, (word) => (PLACE.test(word) ? "" : word));
  const messagesOf = (some: string[]): string[] => {
    const byShape = groupBy(some.map(withoutPlaces), (message) => message.replace(/\b\d+\b/g, ""));
    return bothEnds(
      [...byShape.values()].map(([first]) => first),
      MAX_MESSAGES,
    );
  };
  const places = loud.flatMap((line) => line.match(/(?<=[/\\])[\w-]+(?=\.\w)/g) ?? []);
  return {
    alarms: messagesOf(loud),
    others: messagesOf(lines.filter((line) => !ALARM.test(line))),
    places: [...new Set(places)].slice(0, MAX_MESSAGES).join(" "),
  };
}
