import { relativePath } from "../../base/files.ts";
import { tailsOf } from "../code/citations.ts";
import type { Lookup } from "../lookup/lookup.ts";
import { pathTerm } from "../words.ts";
import { holdersOf, type Match } from "./match.ts";

export function matchFile(lookup: Lookup, file: string): Match[] {
  const terms = tailsOf(relativePath(lookup.project.root, file)).map((tail) => pathTerm(tail.slice(1)));
  const paths = new Set(terms.flatMap((term) => [...holdersOf(lookup, term).keys()]));
  return [...paths].slice(0, 5).flatMap((path) => {
    const digest = lookup.digest(path);
    const passages = digest?.passages.filter((passage) => terms.some((term) => passage.terms.includes(` ${term} `)));
    return digest && passages ? { lookup, path, digest, passages, score: 1 } : [];
  });
}
