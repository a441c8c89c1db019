// Builds the lookup. Only the articles that changed are parsed again. Hooks load this from a bundle of its own.

import fs from "node:fs";
import path from "node:path";
import { listNames, removeFile } from "../../base/files.ts";
import { groupBy } from "../../base/lists.ts";
import { ageOf, DAY_MS } from "../../base/time.ts";
import { readCorrections, readRetractions } from "../../project/articles.ts";
import { readPage, treePath } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { ensureState } from "../../project/state.ts";
import { type Corrections, withCorrections } from "../../wiki/corrections.ts";
import { dateOfLog, type Page, type Skipped } from "../../wiki/layout.ts";
import { citesRetracted, hideRetracted, type Retractions } from "../../wiki/retraction.ts";
import { findSources } from "../../wiki/sources.ts";
import { WORDING } from "../shown.ts";
import { type Card, type Digest, digestOf, fingerprintsOf, keysOf, type Passage, whyNotGiven } from "./digest.ts";
import { type KeyValueFile, writeKeyValueFile } from "./key-value-file.ts";
import { readRecent } from "./notes.ts";
import { overviewOf, readShownIndex } from "./overview.ts";
import { everydayTerms, rarityOf } from "./rarity.ts";
import { ENGINE, type Survey, stampOf, versionOfPages, type Watch } from "./survey.ts";

/**
 * The articles that hold a term: their `places`, and as `shares`, how much each is about it, up to 100. `rarity` is 1
 * for a term that few texts hold, and falls to 0.
 */
export type Holders = { rarity: number; places: number[]; shares: number[] };
/** `isNote`: the page is a log. */
export type Filed = { path: string; passage: Passage; isNote?: boolean };

/** `old` is the outdated lookup in `file`. The build closes it, as Windows does not replace a file that is open. */
type Target = { file: string; old?: KeyValueFile; setting: string; deadline: number };
/** A parsed page, as it is kept for the next build. `digest` is JSON, `sources` are its links to entries, and `lines` its fingerprints. */
type Kept = { version?: string; sources: string; lines: string; card: Card; filed: Filed[]; digest: string };
/** A key and its value. */
type Row = [string, string];

const KEPT_DAYS = 7;
const UNREAD = "null";
/** Of a term that more articles hold, only those that are most about it are listed. */
const MAX_HOLDERS = 200;
/** Up to so many pages and logs, every hook can afford to check them all. */
const SMALL_WIKI_FILES = 150;
const WATCHED_LOGS = 20;

const keyOf = (kind: string, name: string | number): string => `${kind} ${JSON.stringify(name)}`;
const rowOf = (kind: string, name: string | number, value: unknown): Row => [keyOf(kind, name), JSON.stringify(value)];

export function buildLookup(project: Project, survey: Survey, target: Target): Pick<KeyValueFile, "get"> {
  const { read, corrections } = readArticles(project, survey, target);
  const articles = read.filter((each) => "card" in each);
  const cards = articles.map(({ card }) => card);
  const index = readShownIndex(project);
  const { recent, pages: logs } = readRecent(project, corrections);
  const summary = WORDING[project.config.language].uncompiled;
  const pages = [
    ...(index && "text" in index ? [keep(index)] : []),
    ...articles,
    ...logs.map((log) => keep(log, { summary })),
  ];
  const skipped = [index, ...read, ...survey.links].filter((each) => each !== undefined && "reason" in each);
  const unread = articles.filter(({ digest }) => digest === UNREAD).length;
  const records = new Map<string, string>([
    ["engine", ENGINE],
    // No hook trusts a lookup without this.
    ["setting", unread === 0 && survey.stamp ? target.setting : ""],
    ["stamp", survey.stamp ?? ""],
    ["version", JSON.stringify(versionOfPages(survey) ?? null)],
    ["unread", String(unread)],
    ["overview", JSON.stringify({ ...overviewOf(project, index, cards), ...recent, skipped })],
    ...pages.map(({ card, digest }): Row => [keyOf("digest", card.path), digest]),
    ...articles.map(({ digest: _, ...kept }) => rowOf("kept", kept.card.path, kept)),
    ...cards.map((card, place) => rowOf("path", place, card.path)),
    ...termRows(cards),
    ...filedRows(project, pages),
    ...watchRows(project, survey, pages),
  ]);
  try {
    ensureState(project);
    writeKeyValueFile(target.file, records);
    removeOldLookups(target.file);
  } catch {
    // In a sandbox or on a full disk, the next reader builds it again.
  }
  return records;
}

function readArticles(project: Project, { paths, versions }: Survey, target: Target) {
  const old = target.old?.get("engine") === ENGINE ? target.old : undefined;
  const read = (name: string): Page | Skipped => readPage(project, project.knowledgeDir, name);
  const found = paths.map((name, place) => findKept(old, name, versions[place]) ?? read(name));
  target.old?.close();
  const citing = found.flatMap((each) => ("reason" in each ? [] : { text: "card" in each ? each.sources : each.text }));
  const retractions = readRetractions(project, citing);
  const corrections = readCorrections(project, citing);
  const corrected = corrections.notes.flatMap(({ corrects = [], correctsLines = [] }) => [
    ...corrects.map(({ id }) => id),
    ...correctsLines,
  ]);
  const isOverruled = ({ sources, lines }: Kept): boolean =>
    citesRetracted(sources, retractions) || corrected.some((name) => sources.includes(name) || lines.includes(name));
  const all = found.flatMap((each, place) => {
    const source = "card" in each && isOverruled(each) ? read(each.card.path) : each;
    if (!("text" in source)) return source;
    if (Date.now() >= target.deadline) return byNameAlone(source);
    return parse(source, versions[place], retractions, corrections) ?? [];
  });
  return { read: all, corrections };
}

/** Each worktree has a lookup, which outlives it. A hook that is killed can leave half of one. */
function removeOldLookups(own: string): void {
  const caches = path.dirname(path.dirname(own));
  for (const folder of listNames(caches).map((name) => path.join(caches, name))) {
    const names = fs.readdirSync(folder).filter((name) => name.includes(path.basename(own)));
    const files = names.map((name) => path.join(folder, name));
    for (const file of files) if (ageOf(fs.statSync(file).mtimeMs) > KEPT_DAYS * DAY_MS) removeFile(file);
  }
}

function findKept(old: KeyValueFile | undefined, name: string, version: string | undefined): Kept | undefined {
  const kept: Omit<Kept, "digest"> | null = JSON.parse(old?.get(keyOf("kept", name)) ?? "null");
  const digest = version && kept?.version === version && old?.get(keyOf("digest", name));
  return kept && digest ? { ...kept, digest } : undefined;
}

/** Undefined where all of it was retracted. */
function parse(
  page: Page,
  version: string | undefined,
  retractions: Retractions,
  corrections: Corrections,
): Kept | Skipped | undefined {
  const visible = hideRetracted(page, retractions);
  if (!visible) return undefined;
  const reason = whyNotGiven(visible);
  if (reason) return { file: page.file, reason };
  const shown = withCorrections(visible, corrections);
  // A rejection or a correction can be taken back, so what it changed is never kept.
  return {
    ...keep(shown),
    sources: sourcesOf(page),
    lines: fingerprintsOf(page),
    version: shown === page ? version : undefined,
  };
}

function keep(page: Page, head?: Pick<Digest, "summary">): Kept {
  const { card, digest } = digestOf(page);
  const filed = digest.passages.flatMap((passage) =>
    keysOf(passage).length > 0 ? { path: page.path, passage, isNote: head && true } : [],
  );
  return { sources: "", lines: "", card, filed, digest: JSON.stringify({ ...digest, ...head }) };
}

const sourcesOf = ({ text }: Page): string => [...new Set(findSources(text).map(({ link }) => link))].join(" ");

function byNameAlone({ path, text }: Page): Kept {
  const card = { path, about: "", chars: text.length, worth: 0, terms: [], shares: [] };
  return { sources: "", lines: "", card, filed: [], digest: UNREAD };
}

function termRows(cards: Card[]): Row[] {
  const terms = new Map(everydayTerms().map((term) => [term, [] as { place: number; share: number }[]]));
  for (const [place, card] of cards.entries()) {
    card.terms.forEach((term, index) => {
      const holders = terms.get(term) ?? [];
      if (holders.push({ place, share: card.shares[index] ?? 0 }) === 1) terms.set(term, holders);
    });
  }
  return [...terms].map(([term, all]) => {
    const rarity = Number(rarityOf(term, all.length, cards.length).toFixed(2));
    const best = all.length > MAX_HOLDERS ? all.sort((a, b) => b.share - a.share).slice(0, MAX_HOLDERS) : all;
    return rowOf("term", term, {
      rarity,
      places: best.map(({ place }) => place),
      shares: best.map(({ share }) => share),
    });
  });
}

function filedRows({ readBy }: Project, pages: Kept[]): Row[] {
  // Another repository's rules and guards are not this team's.
  const holds = (key: string): boolean => !readBy || key.startsWith("symptom ");
  const lines = pages.flatMap(({ filed }) => filed);
  const filings = lines.flatMap((line) =>
    keysOf(line.passage)
      .filter(holds)
      .map((key) => ({ key, line })),
  );
  const byKey = groupBy(filings, ({ key }) => key);
  const symptomWords = [...byKey.keys()].flatMap((key) => /^symptom (.+)/.exec(key)?.[1] ?? []);
  const rows = [...byKey].map(([key, own]) =>
    rowOf(
      "filed",
      key,
      own.map(({ line }) => line),
    ),
  );
  return symptomWords.length > 0 ? [...rows, ["symptom words", JSON.stringify(symptomWords.join(" "))]] : rows;
}

/** What the hook of a tool call checks in a large wiki: the landmarks, and for each page itself and the logs that it cites. */
function watchRows(project: Project, { paths, logs, landmarks, versions }: Survey, pages: Kept[]): Row[] {
  if (versions.length <= SMALL_WIKI_FILES) return [];
  const fileOf = (page: string): string => treePath(project, path.join(project.knowledgeDir, page));
  const known = new Map([...paths.map(fileOf), ...logs, ...landmarks].map((file, place) => [file, versions[place]]));
  const watch = (files: string[]): Watch => ({ files, stamp: stampOf(files.map((file) => known.get(file))) });
  const byDay = groupBy(logs, dateOfLog);
  const logsOf = (sources: string): string[] =>
    [...new Set(findSources(sources).map(({ date }) => date))].flatMap((day) => byDay.get(day) ?? []);
  const newest = [...byDay.keys()]
    .sort()
    .flatMap((day) => byDay.get(day) ?? [])
    .slice(-WATCHED_LOGS);
  return [
    ["landmarks", JSON.stringify(watch([...landmarks, ...newest]))],
    ...pages.map(({ card, sources }) => rowOf("watch", card.path, watch([fileOf(card.path), ...logsOf(sources)]))),
  ];
}
