// What history says of citations that the work tree no longer holds.
import fs from "node:fs";
import path from "node:path";
import { findInCode, idsOfPath, isCodeFile, withFolders } from "./code.ts";
import { type Departure, findObjects, readDepartures, readObjects, readPatches } from "./history.ts";
import { prefixOf, type Repository } from "./repository.ts";

/** The claim that the code held `id` at the commit `written`. */
export type Claim = { id: string; written: string };
/** With no `commit`, the removal is not committed yet. `to` is where a renamed file or folder is now. */
export type Removal = { commit?: string; to?: string };

/** Spares git the diffs of the largest files that `isCodeFile` would drop anyway. */
const SKIPPED = ["*.md", "*.lock", "*-lock.*", "*.min.*", "*.map", "*.snap"].map((glob) => `:(exclude)${glob}`);

/**
 * For each claim that was true, what removed the thing. Whatever has gone was taken out of some file by one of
 * `commits` (newest first) or in the work tree, so only those files are looked up as they were.
 */
export function findRemovals(repository: Repository, claims: Claim[], commits: string[]): Map<Claim, Removal> {
  const paths = claims.filter(({ id }) => id.startsWith("/"));
  const departed = findDeparted(repository, paths, commits);
  // `reply.raw` has the shape of a file's name, and a string that once held it is no sign that it was one.
  const rest = claims.filter((claim) => !departed.has(claim) && claim.id.lastIndexOf("/") !== 0);
  return new Map([...departed, ...findErased(repository, rest, commits)]);
}

/** Files and folders that were deleted or renamed. */
function findDeparted(repository: Repository, claims: Claim[], commits: string[]): Map<Claim, Removal> {
  if (claims.length === 0) return new Map();
  const departures = readDepartures(repository, commits);
  const prefix = prefixOf(repository);
  const places = new Map(claims.map(({ id }): [string, string[]] => [id, []]));
  for (const place of withFolders(departures.map(({ file }) => file))) {
    for (const id of idsOfPath(prefix, place)) places.get(id)?.push(place);
  }
  const objects = findObjects(
    repository,
    claims.flatMap(({ id, written }) => places.get(id)?.map((place) => `${written}:${place}`) ?? []),
  );
  const removals = new Map<Claim, Removal>();
  for (const claim of claims) {
    const place = places.get(claim.id)?.find((each) => objects.has(`${claim.written}:${each}`));
    if (!place) continue;
    const { commit } = lastDeparture(departures, place) ?? {};
    removals.set(claim, { commit, to: followRenames(repository, departures, place) });
  }
  return removals;
}

function lastDeparture(departures: Departure[], place: string): Departure | undefined {
  const folder = `${place}/`;
  return departures.find(({ file }) => file === place || file.startsWith(folder));
}

/** A folder is taken to have gone where its last file went, if that file kept its place within it. */
function followRenames(repository: Repository, departures: Departure[], place: string): string | undefined {
  const last = lastDeparture(departures, place);
  const within = last?.file.slice(place.length) ?? "";
  if (!last?.to?.endsWith(within)) return undefined;
  const next = last.to.slice(0, last.to.length - within.length);
  if (fs.existsSync(path.join(repository.top, next))) return next;
  return followRenames(repository, departures.slice(0, departures.indexOf(last)), next);
}

/** Names and string literals that were taken out of the code. */
function findErased(repository: Repository, claims: Claim[], commits: string[]): Map<Claim, Removal> {
  if (claims.length === 0) return new Map();
  const wanted = new Set(claims.map(({ id }) => id));
  const erased = new Map<string, { commit?: string; files: Set<string> }>();
  for (const { commit, file, removed } of readPatches(repository, commits, ["--", ...SKIPPED])) {
    if (!isCodeFile(file)) continue;
    for (const id of findInCode(removed, wanted)) {
      const known = erased.get(id) ?? { commit, files: new Set() };
      known.files.add(file);
      erased.set(id, known);
    }
  }
  const namesOf = ({ id, written }: Claim): string[] =>
    [...(erased.get(id)?.files ?? [])].map((file) => `${written}:${file}`);
  const objects = findObjects(repository, claims.flatMap(namesOf));
  const texts = [...readObjects(repository, [...objects.values()])];
  const held = new Map(texts.map(([object, text]) => [object, findInCode(text.split("\n"), wanted)]));
  const wasTrue = (claim: Claim): boolean =>
    namesOf(claim).some((name) => held.get(objects.get(name) ?? "")?.has(claim.id));
  return new Map(claims.filter(wasTrue).map((claim) => [claim, { commit: erased.get(claim.id)?.commit }]));
}
