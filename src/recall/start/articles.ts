// Shares the room between the articles' names and their text. Articles are taken in one fixed order, and the last is
// cut where the room ends, so one more article takes from the others only about its own size.

import { groupBy } from "../../base/lists.ts";
import { oneLine, takeFitting } from "../../base/text.ts";
import type { Lookup } from "../lookup/lookup.ts";
import type { Listed } from "../lookup/overview.ts";
import { agentPath, staleLabel } from "../shown.ts";
import { listNames, nameChars, summaryChars, terseChars } from "./names.ts";
import { leadingPiece, type Section, sizeOf } from "./parts.ts";
import type { Wording } from "./wording.ts";

/** An article of one of the session's wikis. It is `named` where the index that is shown links it. */
export type Candidate = Listed & { lookup: Lookup; named: boolean };
export type Setting = { root: string; command: string; wording: Wording };
/** `prints` stand for the lines that the sections hold. */
export type Chosen = { sections: Section[]; prints: string[] };

/** Summaries may take this share of the room, but no more than this share of what does not fit. */
const SUMMARY_SHARE = 0.2;
const MIN_CUT_CHARS = 150;

export function chooseArticles(candidates: Candidate[], room: number, setting: Setting): Chosen {
  const overflow = candidates.reduce((sum, { chars }) => sum + chars, 0) - room;
  const all = overflow <= 0 ? takeWhole(candidates, room, () => 0, setting) : undefined;
  if (all?.taken === candidates.length) return all;

  const unnamed = (from: number): Candidate[] => candidates.slice(from).filter(({ named }) => !named);
  const listsChars = listsOf(unnamed(0), setting).reduce(
    (sum, { own, head }) => sum + head.length + terseChars(own) + 3,
    0,
  );
  const hint = setting.wording.search(setting.command);
  const forText = room - listsChars - hint.length - 3;
  const refund = (candidate: Candidate): number => (candidate.named ? 0 : nameChars(candidate));
  const forSummaries = (): number => {
    let total = 0;
    const firstLeftOut = candidates.findIndex(({ chars }) => {
      total += chars;
      return total > forText;
    });
    const wanted = unnamed(firstLeftOut).reduce((sum, candidate) => sum + summaryChars(candidate), 0);
    return Math.min(wanted, SUMMARY_SHARE * room, SUMMARY_SHARE * Math.max(0, overflow));
  };
  const whole = takeWhole(candidates, forText > 0 ? forText - forSummaries() : 0, refund, setting);
  const left = whole.sections.reduce((rest, section) => rest - sizeOf(section), room);
  const lists = nameOnly(candidates.slice(whole.sections.length), left, setting);
  return { sections: [...lists, ...whole.sections], prints: whole.prints };
}

/** The names of those that the index does not link, and how to search. */
export function nameOnly(candidates: Candidate[], room: number, setting: Setting): Section[] {
  const hint = setting.wording.search(setting.command);
  const lists = listsOf(
    candidates.filter(({ named }) => !named),
    setting,
  );
  const free = lists.reduce((rest, { head }) => rest - head.length - 3, room - hint.length - 3);
  const needs = lists.map(({ own }) => (lists.length > 1 ? terseChars(own) : 1));
  const total = needs.reduce((sum, need) => sum + need, 0);
  const sections = lists.map(
    ({ head, own }, index): Section => ({
      name: "articles",
      head,
      text: listNames(own, Math.floor((free * (needs[index] ?? 0)) / total), setting.wording),
    }),
  );
  return candidates.length > 0 ? [...sections, { name: "articles", head: "", text: hint }] : [];
}

/** One list for each folder that pages are read from. In team mode, those with unmerged changes have their own. */
function listsOf(candidates: Candidate[], { root, wording }: Setting): { head: string; own: Candidate[] }[] {
  const isStoodIn = ({ lookup: { project }, path }: Candidate): boolean =>
    project.standIn?.(`${project.knowledgeDir}/${path}`) !== undefined;
  const folderOf = (candidate: Candidate): string =>
    agentPath(root, candidate.lookup.project, candidate.path)
      .split("/")
      .slice(0, -candidate.path.split("/").length)
      .join("/");
  return [...groupBy(candidates, ({ lookup }) => lookup).values()]
    .flatMap((own) => [...groupBy(own, isStoodIn).values()])
    .map((own) => ({ head: wording.articles(folderOf(own[0])), own }));
}

/** `refund` is the room that an article frees by leaving the list. `taken` counts those that are not cut. */
function takeWhole(
  candidates: Candidate[],
  room: number,
  refund: (candidate: Candidate) => number,
  { root, wording }: Setting,
): Chosen & { taken: number } {
  const chosen: Chosen & { taken: number } = { sections: [], prints: [], taken: 0 };
  let left = room;
  for (const candidate of room > 0 ? candidates : []) {
    const { rows, passages } = readRows(candidate);
    const head = `File: ${agentPath(root, candidate.lookup.project, candidate.path)}`;
    const section: Section = { name: "articles", head, text: rows.join("\n") };
    left += refund(candidate) - sizeOf(section);
    const kept =
      left >= 0
        ? section.text
        : leadingPiece(section.text, Math.max(0, section.text.length + left - wording.cut.length - 1));
    if (left < 0 && kept.length < MIN_CUT_CHARS) break;
    const keptRows = takeFitting(rows, kept.length + 1).length;
    chosen.sections.push(left < 0 ? { ...section, text: `${kept}\n${wording.cut}` } : section);
    chosen.prints.push(...passages.flatMap(({ row, print }) => (row < keptRows ? print : [])));
    if (left < 0) break;
    chosen.taken++;
  }
  return chosen;
}

function readRows({ lookup, path }: Candidate) {
  const { rows: plain = [], passages = [] } = lookup.digest(path) ?? {};
  const rows = [...plain];
  for (const { row, words } of passages) {
    const reason = lookup.staleReason(path, words);
    if (reason) rows[row] = `${rows[row]?.replace(/\s*\n\s*/g, " ")} ${staleLabel(oneLine(reason))}`;
  }
  return { rows, passages };
}
