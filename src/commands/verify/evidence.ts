// All that the model is told about one line. Code gathers it, since the model has no tools.

import { withParents } from "../../base/file-tree.ts";
import { clip, overlaps, takeFitting } from "../../base/text.ts";
import type { Repository } from "../../code/repository.ts";
import { declaredIn, holdsWord, isCodeFile, isTestFile } from "../../code/work-tree.ts";
import { describeCommits } from "../../git/history.ts";
import { redactAll } from "../../redact/redact.ts";
import { citationsIn, idOf, tailsOf } from "../../text/citations.ts";
import { rank, rarity } from "../../text/rank.ts";
import { detailsOf } from "../../wiki/notes.ts";
import type { WikiLine } from "./lines.ts";
import type { ChangeRange, CodePassage, CodeReader } from "./source.ts";

/** `holders` and `declarers` are by each string that some line names. `places` has the ids of all files and folders. */
type Survey = {
  repository: Repository;
  source: CodeReader;
  range?: ChangeRange;
  holders: Map<string, string[]>;
  declarers: Map<string, string[]>;
  places: Set<string>;
};
type Wish = (passage: CodePassage) => boolean;

/** For the passages. Those of the line's own files are given even past it. */
const ROOM_CHARS = { today: 3200, range: 5000 };
const MAX_PASSAGE_CHARS = 1400;
const MAX_FACTS_CHARS = 800;
const MAX_MESSAGE_CHARS = 300;
const MAX_COMMITS = 2;
const MAX_OWN_FILES = 4;
const MAX_OTHER_FILES = 4;
const MAX_FURTHER_PASSAGES = 3;
/** Tests and documents say what the code does at second hand. */
const SECOND_HAND_SHARE = 0.4;

const shareOf = (file: string): number => (isCodeFile(file) && !isTestFile(file) ? 1 : SECOND_HAND_SHARE);

/** What passages are ranked by. The paths after "Files:" and the line's origin would match imports and file lists. */
function topicOf({ block }: WikiLine): string {
  const { claim, symptoms } = detailsOf(block.words);
  return [claim, ...symptoms].join(" ");
}

/** Reads each file once, for all the lines of a run. */
export function surveyCode(repository: Repository, source: CodeReader, lines: WikiLine[], range?: ChangeRange): Survey {
  const wanted = stringsOf(lines.flatMap(({ names }) => names));
  const holders = new Map(wanted.map((text): [string, string[]] => [text, []]));
  const declarers = structuredClone(holders);
  for (const file of wanted.length > 0 ? source.files : []) {
    const text = source.textOf(file);
    const held = wanted.filter((each) => holdsWord(text, each));
    for (const each of held) holders.get(each)?.push(file);
    if (held.length > 0) for (const name of declaredIn(text.split("\n"))) declarers.get(name)?.push(file);
  }
  const places = new Set([...withParents(source.files)].flatMap(tailsOf));
  return { repository, source, range, holders, declarers, places };
}

/** What to look for in the code: each span whole, and the names in it. */
function stringsOf(names: string[]): string[] {
  return [...new Set(names.flatMap((name) => [name.replace(/\(.*/, ""), ...citationsIn(name).map(({ key }) => key)]))];
}

/** Redacted. First what a search of the repository shows, then what commits say, then passages. */
export async function evidenceFor(survey: Survey, line: WikiLine): Promise<string> {
  const isHeld = (name: string): boolean =>
    stringsOf([name]).some((text) => survey.holders.get(text)?.length) || survey.places.has(placeOf(name));
  // A symptom is most often another program's message, so its absence shows nothing.
  const { symptoms } = detailsOf(line.block.words);
  const absent = line.names
    .filter((name) => !isHeld(name) && !symptoms.includes(name))
    .map((name) => `No tracked file has the text \`${name}\`.`);
  const facts = takeFitting([...line.stale.map(({ reason }) => `${reason}.`), ...absent], MAX_FACTS_CHARS);
  const [found, ...messages] = await redactAll([facts.join("\n"), ...findMessages(survey, line)]);
  const passages = (await findPassages(survey, line)).map(showPassage);
  return [found, ...messages.map((text) => clip(text, MAX_MESSAGE_CHARS)), ...passages].filter(Boolean).join("\n\n");
}

const placeOf = (span: string): string => citationsIn(span).map(idOf)[0] ?? "";
const showPassage = ({ head, text }: CodePassage): string => `${head}\n${clip(text, MAX_PASSAGE_CHARS)}`;

/** Of the commits that made the line stale, and the one of the range that is most like it. */
function findMessages({ repository, range }: Survey, line: WikiLine): string[] {
  const commits = [...new Set(line.stale.flatMap(({ commit }) => commit ?? []))].slice(0, MAX_COMMITS);
  const removing = [...describeCommits(repository, commits).values()];
  const [likest] = rank(range?.messages ?? [], topicOf(line)).found;
  return [
    ...removing.map(({ short, date, subject, body }) => `Commit ${short} of ${date}: ${subject}\n\n${body}`.trim()),
    ...(likest ? [`A commit of these changes says: ${likest.text}`] : []),
  ];
}

/** Each wish gets its best passage, unless one that is chosen already meets it. */
async function findPassages(survey: Survey, line: WikiLine): Promise<CodePassage[]> {
  const own = ownFiles(survey, line);
  const passages = await collectPassages(survey, line, own);
  const { score } = rank(passages, topicOf(line));
  const worths = new Map(passages.map((passage) => [passage, score(passage.text) * shareOf(passage.path)]));
  const best = passages.toSorted((a, b) => (worths.get(b) ?? 0) - (worths.get(a) ?? 0));
  const chosen: CodePassage[] = [];
  const repeats = (passage: CodePassage, other: CodePassage): boolean =>
    passage.text === other.text ||
    (passage.isDiff === other.isDiff && passage.path === other.path && overlaps([other], passage));
  const take = (wish: Wish, room = Infinity): void => {
    const next = best.find((passage) => wish(passage) && !chosen.some((other) => repeats(passage, other)));
    if (next && [...chosen, next].map(showPassage).join().length <= room) chosen.push(next);
  };
  const grant = (wish: Wish, room?: number): void => (chosen.some(wish) ? undefined : take(wish, room));

  const room = ROOM_CHARS[survey.range ? "range" : "today"];
  const strings = stringsOf(line.names);
  for (const { span } of line.stale) grant((each) => each.isDiff && removes(each, stringsOf([span])), room);
  for (const name of strings) grant(({ declares }) => declares === name, room);
  for (const file of own) grant(({ path, isDiff }) => path === file && isDiff);
  for (const file of own) grant(({ path, isDiff }) => path === file && !isDiff);
  for (const name of strings) grant(({ text }) => holdsWord(text, name), room);
  const isFurther: Wish = (each) => Boolean(worths.get(each)) && !each.declares && (each.isDiff || !survey.range);
  for (let further = 0; further < MAX_FURTHER_PASSAGES; further++) take(isFurther, room);
  return chosen;
}

function removes({ text }: CodePassage, strings: string[]): boolean {
  const words = strings.flatMap((each) => each.split(" ").slice(-1));
  return text.split("\n").some((line) => line.startsWith("-") && words.some((word) => holdsWord(line, word)));
}

/** Those that the line cites, by their last segments. The nearest to the top is the likeliest. */
function ownFiles({ source, range, repository }: Survey, { names }: WikiLine): string[] {
  const files = [...new Set([...source.files, ...(range?.edited ?? []).map(({ path }) => path)])];
  const cited = names.map(placeOf).flatMap((id) => {
    const named = id ? files.filter((file) => file.endsWith(id.slice(1)) && tailsOf(file).includes(id)) : [];
    const whole = repository.prefix + id.slice(1);
    return named.includes(whole) ? whole : named.sort((a, b) => a.length - b.length).slice(0, 1);
  });
  // What follows "Files:" comes last in a line.
  return [...new Set(cited)].slice(-MAX_OWN_FILES);
}

async function collectPassages(survey: Survey, line: WikiLine, own: string[]): Promise<CodePassage[]> {
  const { source, range } = survey;
  const files = new Set([...own, ...likeliestHolders(survey, line)]);
  const passages: CodePassage[][] = [];
  for (const file of files) passages.push(await source.passagesOf(file));
  if (range) {
    const { found } = rank(range.edited, topicOf(line));
    const likest = found.toSorted((a, b) => shareOf(b.path) - shareOf(a.path)).slice(0, MAX_OTHER_FILES);
    const changed = new Set([...files, ...likest.map(({ path }) => path)]);
    for (const file of changed) passages.push(await source.changesTo(file, range.base));
  }
  for (const { commit, place } of line.stale.slice(0, MAX_COMMITS)) {
    if (place) passages.push(await source.changesTo(place, commit ? `${commit}^` : "HEAD", commit));
  }
  return passages.flat();
}

/** The files that hold the rarest of the line's names. To declare one counts double. */
function likeliestHolders({ source, holders, declarers }: Survey, { names }: WikiLine): string[] {
  const scores = new Map<string, number>();
  for (const name of stringsOf(names)) {
    const holding = holders.get(name) ?? [];
    const worth = rarity(holding.length, source.files.length);
    for (const file of [...holding, ...(declarers.get(name) ?? [])]) {
      scores.set(file, (scores.get(file) ?? 0) + worth * shareOf(file));
    }
  }
  const best = [...scores].sort(([, first], [, second]) => second - first);
  return best.slice(0, MAX_OTHER_FILES).map(([file]) => file);
}
