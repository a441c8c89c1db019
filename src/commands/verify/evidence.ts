// All that the model is told about one line. Code gathers it, since the model has no tools.

import path from "node:path";
import { realPath } from "../../base/files.ts";
import { clip, type LineRange, overlaps, takeFitting } from "../../base/text.ts";
import { findTraces } from "../../code/losses.ts";
import { isMemory, type Repository } from "../../code/repository.ts";
import type { StaleLine } from "../../code/stale.ts";
import { declaredIn, holdsWord, isCodeFile, isTestFile, readCode } from "../../code/work-tree.ts";
import { describeCommits, listTrackedDeep, readCommitDiff } from "../../git/history.ts";
import { redactAll } from "../../redact/redact.ts";
import { citationsIn, idOf, tailsOf } from "../../text/citations.ts";
import { rarity as rarityAmong } from "../../text/rank.ts";
import { termsOf } from "../../text/words.ts";
import type { WikiLine } from "./lines.ts";

const MAX_EVIDENCE_CHARS = 3500;
const MAX_FACTS_CHARS = 800;
const MAX_COMMITS = 2;
const MAX_MESSAGE_CHARS = 300;
const MAX_HUNK_CHARS = 700;
const MAX_DIFF_LINES = 20_000;
const HUNK_LINES_AROUND = 5;

/** Redacted. First what a search of the repository shows, then the commits that removed a name, then passages. */
export async function gatherEvidence(repository: Repository, survey: Survey, line: WikiLine): Promise<string> {
  const stale = line.stale.map(({ reason }) => `${reason}.`);
  const absent = line.names.filter((name) => isAbsent(survey, name));
  const facts = [...stale, ...absent.map((name) => `No tracked file has the text \`${name}\`.`)];
  const removals = [...new Map(line.stale.map((each) => [each.commit, each])).values()].slice(0, MAX_COMMITS);
  const commits = await Promise.all(removals.map((removal) => showRemoval(repository, removal)));
  const passages = (await findPassages(survey, line)).map(
    ({ file, start, text }) => `File ${file}:${start + 1}\n${text}`,
  );
  const parts = [takeFitting(facts, MAX_FACTS_CHARS).join("\n"), ...commits, ...passages].filter(Boolean);
  const fitting = takeFitting(
    parts.map((part) => `${clip(part, MAX_EVIDENCE_CHARS / 2)}\n`),
    MAX_EVIDENCE_CHARS,
  );
  return (await redactAll([fitting.join("\n").trim()])).join();
}

function isAbsent(survey: Survey, name: string): boolean {
  const [citation] = citationsIn(name);
  const isFolder = citation?.kind === "path" && survey.files.some((file) => `/${file}`.includes(`/${citation.key}/`));
  const isHeld = stringsOf([name]).some((text) => survey.holders.get(text)?.length);
  return !isHeld && !isFolder && filesNamed(survey, name).length === 0;
}

async function showRemoval(repository: Repository, { commit, span }: StaleLine): Promise<string> {
  const about = commit && describeCommits(repository, [commit]).get(commit);
  if (!about) return "";
  const name = citationsIn(span).at(-1)?.key ?? span;
  const isShown = (file: string): boolean => !isTestFile(file) && mayBeShown(repository, file);
  const ids = citationsIn(span).slice(-1).map(idOf);
  const lost = findTraces(repository, [commit], ids, "removed").find(
    (trace) => trace.commit && !trace.whole && isShown(trace.place),
  );
  const [message = "", patch = ""] = await redactAll([
    `Commit ${about.short} of ${about.date}: ${about.subject}\n\n${about.body}`.trim(),
    lost ? readCommitDiff(repository, commit, lost.place).slice(0, MAX_DIFF_LINES).join("\n") : "",
  ]);
  const diff = patch.split("\n");
  const place = diff.findIndex((text) => text.startsWith("-") && holdsWord(text, name));
  const hunk = place < 0 ? [] : diff.slice(Math.max(0, place - HUNK_LINES_AROUND), place + HUNK_LINES_AROUND + 1);
  return [clip(message, MAX_MESSAGE_CHARS), clip(hunk.join("\n"), MAX_HUNK_CHARS)].join("\n").trim();
}

// One reading of the files that git tracks, for all the lines of a run.

type Holder = { file: string; declares: boolean };
/** `holders` has the files that hold each string which some line names. `read` gives a file's lines, redacted. */
type Survey = { files: string[]; holders: Map<string, Holder[]>; read: (file: string) => Promise<string[]> };

const MAX_FILE_CHARS = 500_000;
/** Such a file is all secrets, whether or not redaction would know them. */
const KEY_FILE = /(?:^|\/)(?:\.env(?:\..*)?|\.netrc|\.npmrc|\.pgpass|id_\w+|credentials)$|\.(?:env|pem|key|p12|pfx)$/i;

/** Whether the text of a file, now or in an old commit, may be sent to the model. */
function mayBeShown(repository: Repository, file: string): boolean {
  return !KEY_FILE.test(file) && !isMemory(repository, file);
}

/** What to look for in the code: each span whole, and the names in it. */
function stringsOf(names: string[]): string[] {
  return [...new Set(names.flatMap((name) => [name.replace(/\(.*/, ""), ...citationsIn(name).map(({ key }) => key)]))];
}

/** Reads each file that git tracks once. A path through a symlink may lead anywhere, and is left out. */
export function surveyCode(repository: Repository, lines: WikiLine[]): Survey {
  const { root } = repository;
  const files = listTrackedDeep(repository).filter((file) => !isMemory(repository, file));
  const textOf = (file: string): string => {
    const isReadable = mayBeShown(repository, file) && realPath(path.join(root, file)) === path.join(root, file);
    const text = isReadable ? readCode(path.join(root, file)).join("\n") : "";
    return text.includes("\0") ? "" : text;
  };
  const wanted = stringsOf(lines.flatMap(({ names }) => names));
  const holders = new Map(wanted.map((text): [string, Holder[]] => [text, []]));
  for (const file of files) {
    const text = textOf(file);
    const held = wanted.filter((each) => holdsWord(text, each));
    const declared = held.length > 0 ? declaredIn(text.split("\n")) : [];
    for (const each of held) holders.get(each)?.push({ file, declares: declared.includes(each) });
  }
  const redacted = new Map<string, string[]>();
  const read = async (file: string): Promise<string[]> => {
    // The whole file is redacted, as a passage could hold the middle of a key and nothing to know it by.
    const lines = redacted.get(file) ?? (await redactAll([textOf(file).slice(0, MAX_FILE_CHARS)])).join().split("\n");
    redacted.set(file, lines);
    return lines;
  };
  return { files, holders, read };
}

/** The tracked files that a span names by its last segments. */
function filesNamed({ files }: Survey, span: string): string[] {
  const [id = ""] = citationsIn(span).map(idOf);
  return files.filter((file) => file.endsWith(id.slice(1)) && tailsOf(file).includes(id));
}

// The passages of the code that bear most on a line.

/** `names` are those of the line that it holds. `score` is for all else that speaks for it. */
type Passage = LineRange & { file: string; text: string; names: string[]; score: number };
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
async function findPassages(survey: Survey, line: WikiLine): Promise<Passage[]> {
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
