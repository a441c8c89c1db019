import { relativePath } from "../../base/files.ts";
import type { Lookup } from "../lookup/lookup.ts";
import { pathTerm } from "../words.ts";

/** The articles that cite the folder which the session works in. */
export function findTouched(lookup: Lookup, dir: string): Set<string> {
  const holders = lookup.holders(pathTerm(relativePath(lookup.project.root, dir)));
  return new Set(holders.flatMap((place, index) => (index % 2 === 0 && lookup.paths[place]) || []));
}
