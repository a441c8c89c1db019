// Which claims were true when they were made, and what has made them false.
import path from "node:path";
import { isIgnored } from "../git/ignored.ts";
import type { Claim } from "./claims.ts";
import { findInCode } from "./code.ts";
import { type Dating, dateClaims, isSinceEntry } from "./dating.ts";
import { findObjects, readTexts } from "./history.ts";
import { findLostNames, findLostPaths, type Loss } from "./losses.ts";
import { followRenames } from "./renames.ts";
import type { Repository } from "./repository.ts";

/** With no `commit`, the removal is not committed yet. `to` is where a renamed file or folder is now. */
export type Removal = { commit?: string; to?: string };

/** From the root of a site, not of a machine. */
const ROUTE = /^\/(?!(?:dev|tmp|etc|usr|var|proc|bin|opt|home)\/)/;

export function findRemovals(repository: Repository, claims: Claim[]): Map<Claim, Removal> {
  const dating = dateClaims(repository, claims);
  const paths = claims.filter(({ id }) => id.startsWith("/"));
  const departed = findDeparted(repository, paths, dating);
  const rest = claims.filter((claim) => !departed.has(claim) && mayBeInCode(claim));
  return new Map([...departed, ...findErased(repository, rest, dating)]);
}

/**
 * A path that only a string held is often another program's, so it counts as a route, or where a session saw it.
 * `reply.raw` has the shape of a file's name, and a string that once held it is no sign that it was one.
 */
function mayBeInCode({ id, span, day }: Claim): boolean {
  if (!id.startsWith("/")) return true;
  return id.lastIndexOf("/") > 0 && (day !== undefined || ROUTE.test(span));
}

/** As `commit:path`: where a line with no source must have found the thing when it was written. */
function versionsAtWriting(claim: Claim, losses: Loss[], { written }: Dating): string[] {
  return written.has(claim) ? losses.map(({ place }) => `${written.get(claim)}:${place}`) : [];
}

function findDeparted(repository: Repository, claims: Claim[], dating: Dating): Map<Claim, Removal> {
  if (claims.length === 0) return new Map();
  const losses = findLostPaths(repository, claims, dating);
  const versions = claims.flatMap((claim) => versionsAtWriting(claim, losses.get(claim.id) ?? [], dating));
  const objects = findObjects(repository, versions);
  const wasTrue = (claim: Claim, loss: Loss): boolean =>
    isSinceEntry(claim, loss.commit, dating) || versionsAtWriting(claim, [loss], dating).some((at) => objects.has(at));
  const movedTo = followRenames(repository);
  const removals = new Map<Claim, Removal>();
  for (const claim of claims) {
    const loss = losses.get(claim.id)?.find((each) => wasTrue(claim, each));
    // A file that git has come to ignore is now made where it is needed, and has not gone.
    if (!loss || isIgnored(path.join(repository.top, loss.place), repository.project.env)) continue;
    removals.set(claim, { commit: loss.commit, to: movedTo(loss.place, loss.commit) });
  }
  return removals;
}

function findErased(repository: Repository, claims: Claim[], dating: Dating): Map<Claim, Removal> {
  if (claims.length === 0) return new Map();
  const losses = findLostNames(repository, claims, dating);
  const versionsOf = (claim: Claim): string[] => versionsAtWriting(claim, losses.get(claim.id) ?? [], dating);
  const holds = readVersions(repository, claims.flatMap(versionsOf), new Set(losses.keys()));
  const removals = new Map<Claim, Removal>();
  for (const claim of claims) {
    const [last] = losses.get(claim.id) ?? [];
    const wasHeld = versionsOf(claim).some((version) => holds(version, claim.id));
    if (last && (wasHeld || isSinceEntry(claim, last.commit, dating))) removals.set(claim, { commit: last.commit });
  }
  return removals;
}

/** Tells whether a `commit:path` held one of the `wanted` ids. */
function readVersions(
  repository: Repository,
  versions: string[],
  wanted: Set<string>,
): (version: string, id: string) => boolean {
  const objects = findObjects(repository, versions);
  const files = new Map([...objects].map(([version, object]) => [object, version.slice(version.indexOf(":") + 1)]));
  const held = new Map<string | undefined, Set<string>>();
  for (const [object, text] of readTexts(repository, [...files.keys()])) {
    held.set(object, findInCode(files.get(object) ?? "", text.split(/\r\n?|\n/), wanted));
  }
  return (version, id) => held.get(objects.get(version))?.has(id) ?? false;
}
