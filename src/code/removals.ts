// Which claims were true when they were made, and what has made them false.

import fs from "node:fs";
import path from "node:path";
import { isInside, relativePath } from "../base/files.ts";
import { remembering } from "../base/lists.ts";
import { localDate } from "../base/time.ts";
import { lastCommitOf, listCommits, listRenames, listTrunk, readVersions, searchChanges } from "../git/history.ts";
import { isIgnored } from "../git/ignored.ts";
import type { Project } from "../project/project.ts";
import { wordsOf } from "../text/words.ts";
import type { Claim } from "./claims.ts";
import { isValue, keyOfValue, partsInCode } from "./commands.ts";
import type { LossFinder, LossQuery, Trace } from "./losses.ts";
import { findRepository, type Repository } from "./repository.ts";
import { bareCode, coreOf, findInCode, readCode } from "./work-tree.ts";

/**
 * With no `commit`, the removal is not committed yet. `place` is the file or folder that went, or that lost the thing.
 * `to` is where a renamed one is now, and `value` the id of the value that took an old one's place.
 */
export type CodeRemoval = { commit?: string; place: string; to?: string; value?: string };
/** A claim with no source has `writers`: the code must have held the thing at one of those commits. */
type Dated = LossQuery & { claim: Claim; writers?: string[] };

/** From the root of a site, not of a machine. */
const ROUTE = /^\/(?!(?:dev|tmp|etc|usr|var|proc|bin|opt|home)\/)/;
const MAX_MOVES = 20;

export function findRemovals(repository: Repository, findLosses: LossFinder, claims: Claim[]): Map<Claim, CodeRemoval> {
  const dated = dateClaims(repository, claims);
  const lossesOf = findLosses(dated);
  const versionsOf = ({ writers = [] }: Dated, { place }: Trace): string[] => writers.map((at) => `${at}:${place}`);
  const versions = dated.flatMap((each) => lossesOf(each).flatMap((loss) => versionsOf(each, loss)));
  const texts = readVersions(repository, versions);
  const wasTrue = (each: Dated, loss: Trace): boolean => {
    const held = versionsOf(each, loss).flatMap((version) => texts.get(version) ?? []);
    const holdsId = (text: string): boolean =>
      findInCode(loss.place, text.includes(coreOf(each.id)) ? text.split(/\r\n?|\n/) : [], new Set([each.id])).size > 0;
    return !each.writers || held.some((text) => loss.whole || holdsId(text));
  };
  const movedTo = followRenames(repository);
  const removals = new Map<Claim, CodeRemoval>();
  for (const each of dated) {
    const departed = lossesOf(each).find((loss) => loss.whole && wasTrue(each, loss));
    const erased = lossesOf(each).filter((loss) => !loss.whole && mayBeInText(each.claim));
    // A file that git has come to ignore is now made where it is needed, and has not gone.
    if (departed && !isIgnored(path.join(repository.root, departed.place), repository.env)) {
      removals.set(each.claim, { ...departed, to: movedTo(departed.place, departed.commit) });
    } else if (isValue(each.id)) {
      const replaced = erased.map((loss) => ({ ...loss, value: findNewValue(repository, loss) }));
      const removal = replaced.find((loss) => loss.value && wasTrue(each, loss));
      if (removal) removals.set(each.claim, removal);
    } else if (erased[0] && erased.some((loss) => wasTrue(each, loss))) removals.set(each.claim, erased[0]);
  }
  return removals;
}

/** A value that the code no longer uses may still work. It is stale where its file now gives just one other. */
function findNewValue({ root }: Repository, { id, place }: Trace): string | undefined {
  const held = partsInCode(place, bareCode(place, readCode(path.join(root, place))));
  const values = new Set(held.filter((each) => each.startsWith(`${keyOfValue(id)}=`)));
  return values.size === 1 ? [...values][0] : undefined;
}

/** An entry may tell of work that was merged later, so all that reached this branch from its day on is after it. */
function dateClaims(repository: Repository, claims: Claim[]): Dated[] {
  const unsourced = claims.filter(({ day }) => !day);
  const writersOf = findWriters(repository, unsourced);
  const trunk = listTrunk(repository);
  const commitBefore = remembering((day) => trunk.find(({ at }) => localDate(at) < day)?.commit);
  return claims.map((claim) => {
    // A document or a message may have been out of date on the day that it bears.
    if (claim.day && claim.imported) return { claim, id: claim.id };
    if (claim.day) return { claim, id: claim.id, after: commitBefore(claim.day) };
    const committed = writersOf(claim);
    const writers = committed.length > 0 ? committed : [repository.head];
    return { claim, id: claim.id, after: writers.at(-1), writers };
  });
}

/** A path that only a string held is often another program's, so it counts as a route, or where a session saw it. */
function mayBeInText({ id, span, day }: Claim): boolean {
  if (!id.startsWith("/")) return true;
  return id.lastIndexOf("/") > 0 && (day !== undefined || ROUTE.test(span));
}

/** For each of the absolute paths that git saw renamed, in a commit or by `git mv`: the absolute path that it has now. */
export function findRenames(project: Project, files: string[]): Map<string, string> {
  const renames = new Map<string, string>();
  const repository = files.length > 0 && findRepository(project);
  if (!repository) return renames;
  const movedTo = followRenames(repository);
  for (const file of new Set(files)) {
    const now = isInside(repository.root, file) && movedTo(relativePath(repository.root, file));
    if (now) renames.set(file, path.join(repository.root, now));
  }
  return renames;
}

/** Gives the path that a missing file or folder has now. `leftIn` is the commit that took it away, if that is known. */
function followRenames(repository: Repository): (place: string, leftIn?: string) => string | undefined {
  const renamesIn = remembering((commit) => listRenames(repository, commit));
  const lastCommit = remembering((place) => lastCommitOf(repository, place) ?? "");
  // A folder has moved only if all of its files that moved went to one folder, and kept their places within it.
  const nextPlace = (place: string, commit: string): string | undefined => {
    const moves = [...renamesIn(""), ...renamesIn(commit)].filter(({ from }) => `${from}/`.startsWith(`${place}/`));
    const places = moves.map(({ from, to }) => {
      const within = from.slice(place.length);
      return to.endsWith(within) ? to.slice(0, to.length - within.length) : undefined;
    });
    return new Set(places).size === 1 ? places[0] : undefined;
  };
  return (start, leftIn) => {
    let place: string | undefined = start;
    for (let moves = 0; place && moves < MAX_MOVES; moves++) {
      if (fs.existsSync(path.join(repository.root, place))) return place === start ? undefined : place;
      place = nextPlace(place, moves === 0 && leftIn ? leftIn : lastCommit(place));
    }
    return undefined;
  };
}

// When a line with no source was written. `git blame` would date it anew after each move, reformat or small edit.

/** A line of the wiki, and the part of it that cites the code. */
export type Citing = { text: string; span: string };

/** All of the repository's, as a document may have moved into the wiki. */
const MARKDOWN = ["*.[mM][dD]"];
/** A line that keeps this share of its words is the same line, edited. */
const SAME_LINE_SHARE = 0.5;

/** Gives the commits that wrote a line or an earlier wording of it, newest first. None while it is not committed. */
export function findWriters(repository: Repository, lines: Citing[]): (line: Citing) => string[] {
  if (lines.length === 0) return () => [];
  const spans = [...new Set(lines.map(({ span }) => span))];
  const commits = listCommits(repository, repository.head, MARKDOWN);
  const added = searchChanges(repository, commits, spans, MARKDOWN).flatMap(({ commit, added }) =>
    commit ? added.map((text) => ({ commit, text })) : [],
  );
  const listed = readCode(path.join(repository.root, ".git-blame-ignore-revs"));
  const ignored = new Set(listed.map((line) => line.replace(/#.*/, "").trim().toLowerCase()));
  return ({ text, span }) => {
    const words = wordsOf(text);
    const isAlike = (earlier: { text: string }): boolean => {
      const old = new Set(wordsOf(earlier.text));
      return words.filter((word) => old.has(word)).length >= words.length * SAME_LINE_SHARE;
    };
    const citing = added.filter((each) => each.text.includes(span));
    const alike = citing.filter(isAlike);
    // What a commit that is to be ignored reworded is still the same line.
    const wordings = ignored.has(alike.at(-1)?.commit ?? "-") ? citing : alike;
    return [...new Set(wordings.map(({ commit }) => commit))];
  };
}
