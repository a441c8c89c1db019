// Builds the lookup. Only the articles that changed are parsed again. Hooks load this from a bundle of its own.

import fs from "node:fs";
import path from "node:path";
import { listNames, removeFile } from "../../base/files.ts";
import { ageOf, DAY_MS } from "../../base/time.ts";
import { readRetractions } from "../../project/articles.ts";
import { readPage } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { ensureState } from "../../project/state.ts";
import type { Page, Skipped } from "../../wiki/layout.ts";
import { citesRetracted, hideRetracted, type Retractions } from "../../wiki/retraction.ts";
import { findSources } from "../../wiki/sources.ts";
import { type Card, digestOf, whyNotGiven } from "./digest.ts";
import { type Shelf, writeShelf } from "./key-value-file.ts";
import { overviewOf } from "./overview.ts";
import { everydayTerms, rarityOf } from "./rarity.ts";

/**
 * The articles that hold a term: their `places` in `paths`, and as `shares`, how much each is about it, up to 100.
 * `rarity` is 1 for a term that few texts hold, and falls to 0.
 */
export type Holders = { rarity: number; places: number[]; shares: number[] };

/** What a lookup is built from. `versions` go with `paths`. `stamp` is missing while a file is too fresh to tell. */
export type Survey = { paths: string[]; versions: (string | undefined)[]; stamp?: string };

/** `old` is the outdated lookup in `file`. The build closes it, as Windows does not replace a file that is open. */
type Target = { file: string; old?: Shelf; engine: string; deadline: number };
/** What is kept of an article for the next build. `digest` is JSON, and `sources` are its links to entries. */
type Kept = { version?: string; sources: string; card: Card; digest: string };

const KEPT_DAYS = 7;
const UNREAD = "null";

export function buildLookup(project: Project, { paths, versions, stamp }: Survey, target: Target): Pick<Shelf, "get"> {
  const old = target.old?.get("engine") === target.engine ? target.old : undefined;
  const read = (name: string): Page | Skipped => readPage(project, project.knowledgeDir, name);
  const found = paths.map((name, place) => findKept(old, name, versions[place]) ?? read(name));
  target.old?.close();
  const retractions = readRetractions(
    project,
    found.flatMap((each) => ("reason" in each ? [] : { text: "card" in each ? each.sources : each.text })),
  );
  const articles = found.map((each, place) => {
    const source = "card" in each && citesRetracted(each.sources, retractions) ? read(each.card.path) : each;
    if (!("text" in source)) return source;
    return Date.now() < target.deadline ? parse(source, versions[place], retractions) : byNameAlone(source);
  });

  const kept = articles.map((each) => (each && "card" in each ? each : undefined));
  const skipped = articles.filter((each) => each !== undefined && "reason" in each);
  const unread = kept.filter((each) => each?.digest === UNREAD).length;
  const records = new Map([
    ["engine", target.engine],
    ["stamp", (unread === 0 && stamp) || ""],
    ["unread", String(unread)],
    [
      "overview",
      JSON.stringify(
        overviewOf(
          project,
          kept.flatMap((each) => each?.card ?? []),
          skipped,
        ),
      ),
    ],
    ...kept.flatMap((each) => (each ? articleRecords(each) : [])),
    ...termRecords(kept.map((each) => each?.card)),
  ]);
  try {
    ensureState(project);
    writeShelf(target.file, records);
    removeOldLookups(target.file);
  } catch {
    // In a sandbox or on a full disk, the next reader builds it again.
  }
  return records;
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

function findKept(old: Shelf | undefined, name: string, version: string | undefined): Kept | undefined {
  const key = JSON.stringify(name);
  const kept: Omit<Kept, "digest"> | null = JSON.parse(old?.get(`kept ${key}`) ?? "null");
  const digest = version && kept?.version === version && old?.get(`digest ${key}`);
  return kept && digest ? { ...kept, digest } : undefined;
}

/** Undefined where all of it was retracted. */
function parse(page: Page, version: string | undefined, retractions: Retractions): Kept | Skipped | undefined {
  const visible = hideRetracted(page, retractions);
  if (!visible) return undefined;
  const reason = whyNotGiven(visible);
  if (reason) return { file: page.file, reason };
  const { card, digest } = digestOf(visible);
  return {
    // A rejection can be taken back, so what it hid is never kept.
    version: visible === page ? version : undefined,
    sources: [...new Set(findSources(page.text).map(({ link }) => link))].join(" "),
    card,
    digest: JSON.stringify(digest),
  };
}

function byNameAlone({ path, text }: Page): Kept {
  return {
    sources: "",
    card: { path, about: "", chars: text.length, worth: 0, terms: [], shares: [] },
    digest: UNREAD,
  };
}

function articleRecords({ digest, ...kept }: Kept): [string, string][] {
  const key = JSON.stringify(kept.card.path);
  return [
    [`digest ${key}`, digest],
    [`kept ${key}`, JSON.stringify(kept)],
  ];
}

function termRecords(cards: (Card | undefined)[]): [string, string][] {
  const none = (): Omit<Holders, "rarity"> => ({ places: [], shares: [] });
  const terms = new Map(everydayTerms().map((term) => [term, none()]));
  for (const [place, card] of cards.entries()) {
    card?.terms.forEach((term, index) => {
      const holders = terms.get(term) ?? none();
      if (holders.places.push(place) === 1) terms.set(term, holders);
      holders.shares.push(card.shares[index] ?? 0);
    });
  }
  return [...terms].map(([term, holders]) => {
    const rarity = Number(rarityOf(term, holders.places.length, cards.length).toFixed(2));
    return [`term ${term}`, JSON.stringify({ rarity, ...holders })];
  });
}
