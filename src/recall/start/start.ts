// The text that a session starts with: the index, every article's name, as many articles as fit, and recent notes.
// The same files always give the same text, which is how the hooks that each carry one part of it agree.

import type { Cap } from "../../agents/host.ts";
import type { Project } from "../../project/project.ts";
import type { Skipped } from "../../wiki/layout.ts";
import type { Entry } from "../../wiki/log.ts";
import type { Lookup } from "../lookup/lookup.ts";
import type { Overview } from "../lookup/overview.ts";
import { type Candidate, type Chosen, chooseArticles, nameOnly, type Setting } from "./articles.ts";
import { findTouched } from "./focus.ts";
import { showIndex } from "./index-section.ts";
import { noteSections } from "./notes.ts";
import { dealOut, frameChars, type Section, sizeOf } from "./parts.ts";
import { previewStart } from "./preview.ts";
import { WORDING } from "./wording.ts";

export type StartRequest = {
  /** The folder that the session works in. */
  dir: string;
  /** How a shell runs cwm. */
  command: string;
  /** For all parts together. */
  room: number;
  cap: Cap;
  /** How many hooks can carry a part. */
  hooks: number;
  /** False where another hook prints the project's own index. */
  withIndex: boolean;
  /** Only the index and the articles' names. */
  mapOnly?: boolean;
};

/** `paths` and `waiting` are the project's own articles, and its newest entries that are not compiled. */
export type StartText = Chosen & { parts: string[]; skipped: Skipped[]; paths: string[]; waiting: Entry[] };
/** `forSections` is the `room` less what the frames take. */
type Sizes = { room: number; forSections: number };
type Wiki = { lookup: Lookup; overview: Overview };

/** Several parts are filled only so far, so that few articles need to be split between two. */
const FULLNESS = 6 / 7;
const SPLIT_CHARS = 80;
const NOTES_SHARE = 0.15;
const MAX_NOTES_CHARS = 3000;

/** The first lookup is the project's own; any others are of the projects above it. */
export function buildStart(lookups: Lookup[], request: StartRequest): StartText {
  const { cap, command } = request;
  const wikis = lookups.map((lookup) => ({ lookup, overview: lookup.overview() }));
  const [own] = wikis;
  if (!own) throw new Error("A start text needs a project.");
  const { root, config } = own.lookup.project;
  const setting = { root, command, wording: WORDING[config.language] };
  const hooks = Math.min(request.hooks, request.room <= cap.size ? 1 : Math.ceil(request.room / cap.size / FULLNESS));
  const room = Math.min(request.room, hooks > 1 ? Math.round(hooks * cap.size * FULLNESS) : cap.size);
  const found = {
    skipped: wikis.flatMap(({ overview }) => overview.skipped),
    paths: own.lookup.paths,
    waiting: own.overview.waiting,
  };
  const sizeInCap = (part: string): number => (cap.counts === "bytes" ? Buffer.byteLength(part) : part.length);

  // What frames, splits and bytes will take is known only afterwards, so a text that turns out too large is made again.
  let forSections = room - hooks * frameChars(hooks, setting.wording) - (hooks - 1) * SPLIT_CHARS;
  for (; forSections > 0; forSections = Math.floor(forSections * 0.99) - 20) {
    const chosen = chooseSections(wikis, request, { room, forSections }, setting);
    const parts = dealOut(chosen.sections, hooks, cap.size, setting.wording);
    if (parts && parts.join("").length <= room && parts.every((part) => sizeInCap(part) <= cap.size)) {
      return { ...chosen, ...found, parts };
    }
  }
  return { sections: [], prints: [], ...found, parts: [] };
}

function chooseSections(wikis: Wiki[], request: StartRequest, sizes: Sizes, setting: Setting): Chosen {
  const { mapOnly, withIndex } = request;
  const leftAfter = (taken: Section[]): number => taken.reduce((left, each) => left - sizeOf(each), sizes.forSections);
  const indexes: Section[] = [];
  const candidates: Candidate[] = [];
  for (const [place, { lookup, overview }] of wikis.entries()) {
    const { project } = lookup;
    const share = Math.min(sizes.room, leftAfter(indexes) + frameChars(1, setting.wording)) / (wikis.length - place);
    const index = place > 0 || withIndex ? overview.index : undefined;
    const { section, lines } = showIndex(project, index, { room: Math.floor(share), mapOnly }, setting);
    if (section) indexes.push(section);
    for (const { path, about, chars, linkedAt = Infinity } of overview.articles) {
      candidates.push({ path, about, chars, lookup, named: linkedAt <= lines });
    }
  }
  if (mapOnly) return { sections: [...indexes, ...nameOnly(candidates, leftAfter(indexes), setting)], prints: [] };

  const forNotes = Math.min(MAX_NOTES_CHARS, sizes.room * NOTES_SHARE, leftAfter(indexes) / 2) / wikis.length;
  const notes = wikis.flatMap(({ lookup, overview }) => noteSections(lookup.project, overview, forNotes, setting));
  const left = leftAfter([...indexes, ...notes]);
  const isRoomy = candidates.reduce((sum, { path, chars }) => sum + chars + 2 * path.length, 0) < left / 2;
  const articles = chooseArticles(isRoomy ? candidates : touchedFirst(candidates, wikis, request.dir), left, setting);
  return { sections: [...indexes, ...articles.sections, ...notes], prints: articles.prints };
}

function touchedFirst(candidates: Candidate[], wikis: Wiki[], dir: string): Candidate[] {
  const touched = new Map(wikis.map(({ lookup }) => [lookup, findTouched(lookup, dir)]));
  const isTouched = ({ lookup, path }: Candidate): boolean => touched.get(lookup)?.has(path) === true;
  return [...candidates.filter(isTouched), ...candidates.filter((candidate) => !isTouched(candidate))];
}

export const MAX_CONTEXT_CHARS = 30_000;
export const readRecentEntries = (_: Project): Entry[] => [];
export function buildInjection(project: Project, ..._: unknown[]) {
  const { text, parts } = previewStart(project);
  return { text, parts: parts.map(({ name, chars }) => ({ name, text: " ".repeat(chars) })) };
}
