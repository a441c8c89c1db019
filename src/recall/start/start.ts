// The text that a session starts with: the index, every article's name, as many articles as fit, and recent notes.
// The same files always give the same text, which is how the hooks that each carry one part of it agree.

import type { Cap } from "../../agents/host.ts";
import type { Lookup, Lookups } from "../lookup/lookup.ts";
import type { Overview } from "../lookup/overview.ts";
import { type Chosen, chooseArticles } from "./articles.ts";
import { findTouched } from "./focus.ts";
import { showIndex } from "./index-section.ts";
import { type Candidate, listSections } from "./names.ts";
import { noteSections } from "./notes.ts";
import { dealOut, frameChars, type Section, type Setting, sizeOf } from "./parts.ts";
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

export type StartText = Chosen & { parts: string[] };
/** `forSections` is the `room` less what the frames take. */
type Sizes = { room: number; forSections: number };
type Wiki = { lookup: Lookup; overview: Overview };

/** Several parts are filled only so far, so that few articles need to be split between two. */
const FULLNESS = 6 / 7;
const SPLIT_CHARS = 80;
const FILE_LINE_CHARS = 100;
const TOUCHED_FACTOR = 20;
const NOTES_SHARE = 0.15;
const MAX_NOTES_CHARS = 3000;

export function buildStart(lookups: Lookups, request: StartRequest): StartText {
  const { cap, command } = request;
  const wikis = lookups.map((lookup) => ({ lookup, overview: lookup.overview() }));
  const { root, config } = lookups[0].project;
  const setting = { root, command, wording: WORDING[config.language] };
  const hooks = Math.min(request.hooks, request.room <= cap.size ? 1 : Math.ceil(request.room / cap.size / FULLNESS));
  const room = Math.min(request.room, hooks > 1 ? Math.round(hooks * cap.size * FULLNESS) : cap.size);
  const sizeInCap = (part: string): number => (cap.counts === "bytes" ? Buffer.byteLength(part) : part.length);

  // What frames, splits and bytes will take is known only afterwards, so a text that turns out too large is made again.
  let forSections = room - hooks * frameChars(hooks, setting.wording) - (hooks - 1) * SPLIT_CHARS;
  for (; forSections > 0; forSections = Math.floor(forSections * 0.99) - 20) {
    const chosen = chooseSections(wikis, request, { room, forSections }, setting);
    const parts = dealOut(chosen.sections, hooks, cap.size, setting.wording);
    if (parts && parts.join("").length <= room && parts.every((part) => sizeInCap(part) <= cap.size)) {
      return { ...chosen, parts };
    }
  }
  return { sections: [], prints: [], parts: [] };
}

function chooseSections(wikis: Wiki[], request: StartRequest, sizes: Sizes, setting: Setting): Chosen {
  const { mapOnly, withIndex } = request;
  const leftAfter = (taken: Section[]): number => taken.reduce((left, each) => left - sizeOf(each), sizes.forSections);
  const indexes: Section[] = [];
  const candidates: Candidate[] = [];
  for (const [place, { lookup, overview }] of wikis.entries()) {
    const share = Math.min(sizes.room, leftAfter(indexes) + frameChars(1, setting.wording)) / (wikis.length - place);
    const index = place > 0 || withIndex ? overview.index : undefined;
    const { section, lines } = showIndex(lookup, index, { room: Math.floor(share), mapOnly }, setting);
    if (section) indexes.push(section);
    for (const { path, folder, name, about, chars, worth, linkedAt = Infinity } of overview.articles) {
      candidates.push({ path, folder, name, about, chars, worth, lookup, linked: linkedAt <= lines });
    }
  }
  if (mapOnly) return { sections: [...indexes, ...listSections(candidates, leftAfter(indexes), setting)], prints: [] };

  const forNotes = Math.min(MAX_NOTES_CHARS, sizes.room * NOTES_SHARE, leftAfter(indexes) / 2) / wikis.length;
  const notes = wikis.flatMap(({ lookup, overview }) => noteSections(lookup.project, overview, forNotes, setting));
  const left = leftAfter([...indexes, ...notes]);
  const isRoomy = candidates.reduce((sum, { chars }) => sum + chars + FILE_LINE_CHARS, 0) < left;
  const articles = chooseArticles(isRoomy ? candidates : byUse(candidates, wikis, request.dir), left, setting);
  return { sections: [...indexes, ...articles.sections, ...notes], prints: articles.prints };
}

function byUse(candidates: Candidate[], wikis: Wiki[], dir: string): Candidate[] {
  const touched = new Map(wikis.map(({ lookup }) => [lookup, findTouched(lookup, dir)]));
  if (wikis.length === 1 && [...touched.values()].every(({ size }) => size === 0)) return candidates;
  const useOf = ({ lookup, path, worth }: Candidate): number =>
    worth * (touched.get(lookup)?.has(path) ? TOUCHED_FACTOR : 1);
  return candidates.toSorted((a, b) => useOf(b) - useOf(a));
}
