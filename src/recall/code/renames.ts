// Where git saw a file or folder go.

import fs from "node:fs";
import path from "node:path";
import { isInside, relativePath } from "../../base/files.ts";
import type { Project } from "../../project/project.ts";
import { type Departure, readDepartures } from "./history.ts";
import { listCommits, openRepository, type Repository } from "./repository.ts";

const MAX_MOVES = 20;

/** For each of the absolute paths that git saw renamed, in a commit or by `git mv`: the absolute path that it has now. */
export function findRenames(project: Project, files: string[]): Map<string, string> {
  const renames = new Map<string, string>();
  const repository = files.length > 0 ? openRepository(project) : undefined;
  if (!repository || !("top" in repository)) return renames;
  for (const file of new Set(files)) {
    const now = isInside(repository.top, file) && followRenames(repository, relativePath(repository.top, file));
    if (now) renames.set(file, path.join(repository.top, now));
  }
  return renames;
}

function followRenames(repository: Repository, start: string): string | undefined {
  let place: string | undefined = start;
  for (let moves = 0; place && moves < MAX_MOVES; moves++) {
    if (fs.existsSync(path.join(repository.top, place))) return place === start ? undefined : place;
    const last = listCommits(repository, ["-1", "HEAD", "--", `:(literal)${place}`]);
    place = nextPlace(readDepartures(repository, last), place);
  }
  return undefined;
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
