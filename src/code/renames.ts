// Where git saw a file or folder go.

import fs from "node:fs";
import path from "node:path";
import { isInside, relativePath } from "../base/files.ts";
import type { Project } from "../project/project.ts";
import { type Departure, readDepartures } from "./history.ts";
import { listCommits, openRepository, type Repository } from "./repository.ts";

const MAX_MOVES = 20;

/** For each of the absolute paths that git saw renamed, in a commit or by `git mv`: the absolute path that it has now. */
export function findRenames(project: Project, files: string[]): Map<string, string> {
  const renames = new Map<string, string>();
  const repository = files.length > 0 ? openRepository(project) : undefined;
  if (!repository || !("top" in repository)) return renames;
  const movedTo = followRenames(repository);
  for (const file of new Set(files)) {
    const now = isInside(repository.top, file) && movedTo(relativePath(repository.top, file));
    if (now) renames.set(file, path.join(repository.top, now));
  }
  return renames;
}

/**
 * Gives the path that a missing file or folder has now. `leftIn` is the commit that took it away, if the caller knows.
 * Renames are costly to find, so each commit is asked once.
 */
export function followRenames(repository: Repository): (place: string, leftIn?: string) => string | undefined {
  const departuresIn = remembering((commit) => readRenames(repository, commit ? [commit] : []));
  const lastCommitOf = remembering(
    (place) => listCommits(repository, ["-1", "HEAD", "--", `:(literal)${place}`])[0] ?? "",
  );
  return (start, leftIn) => {
    let place: string | undefined = start;
    for (let moves = 0; place && moves < MAX_MOVES; moves++) {
      if (fs.existsSync(path.join(repository.top, place))) return place === start ? undefined : place;
      place = nextPlace(departuresIn(moves === 0 && leftIn ? leftIn : lastCommitOf(place)), place);
    }
    return undefined;
  };
}

function readRenames(repository: Repository, commits: string[]): Departure[] {
  try {
    return readDepartures(repository, commits, ["-M"]);
  } catch {
    // To compare files git must read them all, and it may have lost one. An exact rename needs no reading.
    return readDepartures(repository, commits, ["-M100%"]);
  }
}

function remembering<T>(work: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => {
    if (!known.has(key)) known.set(key, work(key));
    return known.get(key) as T;
  };
}

/** A folder has moved only if all of its files that moved went to one folder, and kept their places within it. */
function nextPlace(departures: Departure[], place: string): string | undefined {
  const places = departures.flatMap(({ file, to }) => {
    if (!to || !`${file}/`.startsWith(`${place}/`)) return [];
    const within = file.slice(place.length);
    return to.endsWith(within) ? to.slice(0, to.length - within.length) : "";
  });
  return new Set(places).size === 1 ? places[0] || undefined : undefined;
}
