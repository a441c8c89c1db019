// Which commits took a citation out of the code.
import { readCache, writeCache } from "../project/state.ts";
import type { Claim } from "./claims.ts";
import { findInCode, idsOfPath, withFolders } from "./code.ts";
import { commitsSince, type Dating } from "./dating.ts";
import { readDepartures } from "./history.ts";
import { readCodePatches } from "./patches.ts";
import { listCommits, prefixOf, type Repository } from "./repository.ts";

/** A file or folder that lost an id, and the last commit in which it did. With no `commit`, that is the work tree. */
export type Loss = { commit?: string; place: string };
/** By id, newest first. */
export type Losses = Map<string, Loss[]>;
/** What was found up to the commit `head`, for the claims that are `covered`. */
type Searched = { head: string; covered: string[]; losses: [id: string, losses: Loss[]][] };

const SEARCHED = "losses.json";

function record(losses: Losses, id: string, loss: Loss): void {
  const known = losses.get(id);
  const isRecorded = known?.some(
    ({ commit, place }) => place === loss.place && Boolean(commit) === Boolean(loss.commit),
  );
  if (!isRecorded) known?.push(loss);
}

/** Files and folders that were deleted or renamed. */
export function findLostPaths(repository: Repository, claims: Claim[], dating: Dating): Losses {
  const prefix = prefixOf(repository);
  const losses: Losses = new Map(claims.map(({ id }) => [id, []]));
  for (const { commit, file } of readDepartures(repository, commitsSince(repository, claims, dating), [])) {
    for (const place of withFolders([file])) {
      for (const id of idsOfPath(prefix, place)) record(losses, id, { commit, place });
    }
  }
  return losses;
}

/** Names and string literals. Reading old patches is slow, so a claim that was seen before needs only the new ones. */
export function findLostNames(repository: Repository, claims: Claim[], dating: Dating): Losses {
  const keyOf = (claim: Claim): string => `${claim.day ?? dating.written.get(claim)} ${claim.id}`;
  const cached = readCache<Searched>(repository.project, SEARCHED);
  const searched = cached && dating.arrivals.has(cached.head) ? cached : undefined;
  const covered = new Set(searched?.covered);
  const fresh = claims.filter((claim) => !covered.has(keyOf(claim)));
  const unread = new Set([
    ...commitsSince(repository, fresh, dating),
    ...(searched ? listCommits(repository, [`${searched.head}..HEAD`, "--"]) : []),
  ]);
  const commits = [...dating.arrivals.keys()].filter((commit) => unread.has(commit));

  // A caller may ask about a few pages only, so what was known of the others is kept up to date too.
  const wanted = new Set([...claims.map(({ id }) => id), ...new Map(searched?.losses).keys()]);
  const losses: Losses = new Map([...wanted].map((id) => [id, []]));
  for (const { commit, file, removed } of readCodePatches(repository, commits)) {
    for (const id of findInCode(file, removed, wanted)) record(losses, id, { commit, place: file });
  }
  for (const [id, older] of searched?.losses ?? []) for (const loss of older) record(losses, id, loss);

  const committed = [...losses].map(([id, all]): [string, Loss[]] => [id, all.filter(({ commit }) => commit)]);
  const next: Searched = {
    head: repository.head,
    covered: [...new Set([...covered, ...fresh.map(keyOf)])],
    losses: committed,
  };
  if (!repository.incomplete) writeCache(repository.project, SEARCHED, next);
  return losses;
}
