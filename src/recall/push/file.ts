// The lines about a file: those that cite its path, its folder, or a name that it defines.
import fs from "node:fs";
import path from "node:path";
import { isInside, realPath, relativePath } from "../../base/files.ts";
import type { Project } from "../../project/project.ts";
import { nameTerm, pathTerm } from "../../text/words.ts";
import type { Lookup } from "../lookup/lookup.ts";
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

/** An agent opens these for any reason, so only a rule is worth pushing for one. */
const BUSY =
  /^(?:package\.json|tsconfig\.json|cargo\.toml|pyproject\.toml|go\.mod|pom\.xml|gemfile|composer\.json|build\.gradle.*|requirements.*\.txt|.*[.-]lock(?:\.\w+)?|\.gitignore|(?:readme|changelog|claude|agents|gemini)\.md)$/i;

const stemOfFile = (name: string): string => name.replace(/(?<=.)\..*/, "");
const isVague = (segment: string): boolean => VAGUE.has(stemOfFile(segment).toLowerCase());

export function matchFile(lookup: Lookup, given: string): Match[] {
  const { knowledgeDir, dailyDir } = lookup.project;
  const file = realPath(given);
  const root = rootFor(lookup.project, file);
  if (!isInside(root, file) || isInside(knowledgeDir, file) || isInside(dailyDir, file)) return [];
  const segments = relativePath(root, file).normalize("NFC").split("/");
  const clues = [...pathClues(segments), ...folderClues(lookup, root, segments), ...nameClues(lookup, file)];
  const weights = new Map(clues.filter(([term]) => lookup.term(term).places.length > 0));
  const isBusy = BUSY.test(path.basename(file));
  return findBest(lookup, {
    weights,
    line: ({ terms, kind }) => (isBusy && kind !== "rule" ? 0 : heldBy(terms, weights) * FACTORS[kind]),
    article: (line, { held }) => line + OTHER_LINES_SHARE * Math.max(0, held - line),
    enough: 1,
  });
}

/** An extra wiki's paths may mean this project's files, unless its own repository has a file there. */
function rootFor({ root, readBy }: Project, file: string): string {
  if (!readBy || !isInside(readBy.root, file)) return root;
  return fs.existsSync(path.join(root, path.relative(readBy.root, file))) ? root : readBy.root;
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
function folderClues(lookup: Lookup, root: string, segments: string[]): Clue[] {
  return segments.slice(0, -1).flatMap((name, last) => {
    const folder = segments.slice(0, last + 1);
    const terms = folder.map((_, first) => pathTerm(folder.slice(first).join("/")));
    const cited = terms.filter((term, first) => (first === 0 || !isVague(name)) && lookup.term(term).places.length > 0);
    const isNarrow = cited.length > 0 && !isVague(name) && !isBroad(path.join(root, ...folder));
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

// The names that a source file defines, by patterns that fit most languages.

const MAX_READ_BYTES = 200_000;
const MAX_NAMES = 150;

const MODIFIERS = "(?:(?:export|default|public|private|protected|static|final|abstract|async|pub(?:\\(\\w+\\))?) )*";
/** A Go method has its receiver before its name. */
const KEYWORD =
  "(?:function\\*?|class|interface|type|enum|struct|trait|module|def|fn|fun|func(?: \\([^()\\n]*\\))?|(const|let|var|val))";
/** A name in a list of imports, as in `type Id,`, is not defined there. */
const DECLARED = `${KEYWORD} ([A-Za-z_]\\w{2,})\\b(?!,|$| as )( = (?:async )?(?:\\(|function))?`;
const CONSTANT = "([A-Z][A-Z\\d]*_\\w+) ?[:=]";
/** A method, or a function of a language that has no keyword for one. */
const BLOCK = "(?:[\\w<>[\\]*]+ )?([a-zA-Z]\\w*[A-Z_]\\w+)\\([^()\\n]*\\)[^;=()\\n]{0,60}\\{\\r?$";
const DEFINITION = new RegExp(`^([ \\t]{0,12})${MODIFIERS}(?:${DECLARED}|${CONSTANT}|${BLOCK})`, "gm");

/** `inner` names are variables inside a function, which many files have. `outer` are all the others. */
function definedNames(file: string): { outer: string[]; inner: string[] } {
  const [outer, inner] = [new Set<string>(), new Set<string>()];
  for (const [, indent, variable, declared, holdsFunction, constant, block] of readStart(file).matchAll(DEFINITION)) {
    const isInner = indent && (constant || (variable && !holdsFunction));
    (isInner ? inner : outer).add(declared ?? constant ?? block ?? "");
  }
  return { outer: [...outer].slice(0, MAX_NAMES), inner: [...inner].slice(0, Math.max(0, MAX_NAMES - outer.size)) };
}

function readStart(file: string): string {
  if (/\.(?:md|txt|json|lock)$/i.test(file) || !fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return "";
  const bytes = Buffer.allocUnsafe(MAX_READ_BYTES);
  const descriptor = fs.openSync(file, "r");
  try {
    return bytes.toString("latin1", 0, fs.readSync(descriptor, bytes));
  } finally {
    fs.closeSync(descriptor);
  }
}
