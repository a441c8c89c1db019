// The lines about a file: those that cite its path, its folder, or a name that it defines.

import fs from "node:fs";
import path from "node:path";
import { isInside, realPath, relativePath } from "../../base/files.ts";
import { nameTerm, pathTerm } from "../../text/words.ts";
import type { Lookup } from "../lookup/lookup.ts";
import { definedNames } from "./definitions.ts";
import { findBest, heldBy, type Match } from "./match.ts";

/** A term, and what it is worth. */
type Clue = [string, number];

/** What each kind of clue is worth. A line needs 1 in all. */
const WORTH = { wholePath: 3, pathEnd: 2, fileName: 1.4, name: 1.2, folder: 1, vaguePath: 0.8, vague: 0.5 };
/** A rule or a warning is worth pushing on a vaguer clue. Code is hard to understand out of its place. */
const FACTORS = { rule: 2, warning: 1.3, fact: 1, code: 0.9 };
/** What the clues in an article's other lines add to its best one. */
const OTHER_LINES_SHARE = 0.3;
const BROAD_FOLDER_ENTRIES = 60;

/** Names that a project has many of, or that say nothing of what is inside. */
const VAGUE = new Set(
  `__init__ __tests__ api app apps base bin build cargo changelog cli client cmd common components config conftest
  constants core dist docs errors helpers hooks index internal lib main mod model models package packages page pkg readme
  route routes scripts server service services settings shared spec src style styles test tests tsconfig types ui util
  utils views web`.split(/\s+/),
);

const stemOfFile = (name: string): string => name.replace(/(?<=.)\..*/, "");
const isVague = (segment: string): boolean => VAGUE.has(stemOfFile(segment).toLowerCase());

export function matchFile(lookup: Lookup, given: string): Match[] {
  const { root, knowledgeDir, dailyDir } = lookup.project;
  const file = realPath(given);
  if (!isInside(root, file) || isInside(knowledgeDir, file) || isInside(dailyDir, file)) return [];
  const segments = relativePath(root, file).normalize("NFC").split("/");
  const clues = [...pathClues(segments), ...folderClues(lookup, segments), ...nameClues(lookup, file)];
  const weights = new Map(clues.filter(([term]) => lookup.term(term).places.length > 0));
  return findBest(lookup, {
    weights,
    line: (passage) => heldBy(passage, weights) * FACTORS[passage.kind],
    article: (line, { held }) => line + OTHER_LINES_SHARE * Math.max(0, held - line),
    enough: 1,
    most: ({ held }) => held * FACTORS.rule,
  });
}

/** Each end of the path, from the whole of it to the file's name. */
function pathClues(segments: string[]): Clue[] {
  const worthOf = (end: string[]): number => {
    const isWhole = end.length === segments.length;
    if (end.every(isVague)) return isWhole ? end.length * WORTH.vaguePath : WORTH.vague / 2;
    if (isWhole) return WORTH.wholePath;
    return end.length > 1 ? WORTH.pathEnd : WORTH.fileName;
  };
  return segments.map((_, first) => segments.slice(first)).map((end) => [pathTerm(end.join("/")), worthOf(end)]);
}

/** Each end of the path of each folder above the file. */
function folderClues(lookup: Lookup, segments: string[]): Clue[] {
  return segments.slice(0, -1).flatMap((name, last) => {
    const folder = segments.slice(0, last + 1);
    const terms = folder.map((_, first) => pathTerm(folder.slice(first).join("/")));
    const cited = terms.filter((term, first) => (first === 0 || !isVague(name)) && lookup.term(term).places.length > 0);
    const isNarrow = cited.length > 0 && !isVague(name) && !isBroad(path.join(lookup.project.root, ...folder));
    return cited.map((term): Clue => [term, isNarrow ? WORTH.folder : WORTH.vague]);
  });
}

/** A whole package, or a folder of very many files. */
function isBroad(dir: string): boolean {
  const names = fs.existsSync(dir) ? fs.readdirSync(dir) : [];
  return names.length > BROAD_FOLDER_ENTRIES || names.includes("src");
}

/** The names that it defines, and its own and its folder's where they are more than a plain word. */
function nameClues(lookup: Lookup, file: string): Clue[] {
  const { inner, outer } = definedNames(file);
  const ownNames = [stemOfFile(path.basename(file)), path.basename(path.dirname(file))];
  const clue = (name: string, worth: number): Clue => {
    const term = nameTerm(name);
    return [term, (worth * (1 + lookup.term(term).rarity)) / 2];
  };
  return [
    ...inner.map((name) => clue(name, WORTH.vague)),
    ...ownNames.map((name) => clue(name, /^.[a-z]*$/.test(name) || isVague(name) ? WORTH.vague : WORTH.name)),
    ...outer.map((name) => clue(name, isVague(name) ? WORTH.vague : WORTH.name)),
  ];
}
