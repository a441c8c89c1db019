// The standing rules. They open the start text, and take the room that they need, as far as hooks can carry it.

import { groupBy } from "../../base/lists.ts";
import { oneLine } from "../../base/text.ts";
import type { Passage } from "../lookup/digest.ts";
import type { Line, Lookup } from "../lookup/lookup.ts";
import { agentPath, withStaleLabel } from "../shown.ts";
import type { Filling } from "./articles.ts";

/** `text` has its file's name above it, where it is the first of that file. `prints` stand for its lines. */
export type Rule = { text: string; prints: string[] };

/** What the rules leave for the warning, and for the names of the articles. */
const BESIDE_RULES_CHARS = 1200;
/** The default room. The hooks for a larger one run only where the setting asks for it. */
const MAX_ROOM_CHARS = 30_000;

export function listRules(lookups: Lookup[], { root, wording }: Pick<Filling, "root" | "wording">): Rule[] {
  const lines = lookups.flatMap((lookup) => lookup.filed("rule"));
  const byFile = groupBy(lines, ({ lookup, path }) => agentPath(root, lookup.project, path));
  return [...byFile].flatMap(([file, own]) =>
    own.map((line, place) => {
      const passages = withNeeded(line);
      const texts = passages.map(({ words, labels }) => {
        return withStaleLabel(`- ${oneLine(`${words} ${labels}`)}`, line.lookup.staleReason(line.path, words));
      });
      const head = place === 0 ? [wording.rulesIn(file, line.isNote)] : [];
      return { text: [...head, ...texts].join("\n"), prints: passages.map(({ print }) => print) };
    }),
  );
}

/** With what introduces it, and what its colon promises. */
function withNeeded({ lookup, path, passage }: Line): Passage[] {
  const others = passage.needs.length > 0 ? (lookup.digest(path)?.passages ?? []) : [];
  const needed = others.filter(({ line, kind }) => kind !== "rule" && passage.needs.includes(line));
  return [passage, ...needed].sort((a, b) => a.line - b.line);
}

/** The room that the start text must have, whatever the setting. */
export function roomForRules(rules: Rule[]): number {
  const chars = rules.reduce((sum, { text }) => sum + text.length + 1, 0);
  return chars > 0 ? Math.min(MAX_ROOM_CHARS, chars + 2 * BESIDE_RULES_CHARS) : 0;
}

/** Returns those that were given. */
export function addRules({ parts, wording, command }: Filling, rules: Rule[]): Rule[] {
  const texts = rules.map(({ text }) => text);
  const { length } = parts.fitting(texts, parts.left - BESIDE_RULES_CHARS);
  const warning = length < rules.length ? [wording.moreRules(rules.length - length, command)] : [];
  parts.add({ kind: "rules", head: wording.rules, text: [...texts.slice(0, length), ...warning].join("\n") });
  return rules.slice(0, length);
}
