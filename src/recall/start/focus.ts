import { relativePath } from "../../base/files.ts";
import type { Lookup } from "../lookup/lookup.ts";
import { pathTerm } from "../words.ts";

/** The articles that cite the folder which the session works in. */
export function findTouched(lookup: Lookup, dir: string): Set<string> {
  const { places } = lookup.term(pathTerm(relativePath(lookup.project.root, dir)));
  return new Set(places.flatMap((place) => lookup.paths[place] ?? []));
}
