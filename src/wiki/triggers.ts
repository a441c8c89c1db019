// An article's `triggers:`, the phrases in which someone who needs it would ask. They are edited one by one, so that
// the others keep their bytes.

import { isMap, isScalar, isSeq, parseDocument, stringify } from "yaml";
import { oneLine, spliceLines, toLf } from "../base/text.ts";
import { fingerprint } from "./fingerprint.ts";
import { splitFrontmatter } from "./frontmatter.ts";

/** The key's line, and below it what is indented, an item, or a comment that stands among those. */
const FIELD = /^triggers[ \t]*:.*\n(?:(?:#.*\n|\n)*(?:[ \t]+\S|-\s).*\n)*/im;
const ITEM_START = /^(?=[ \t]*-\s)/m;
/** The YAML library takes time that grows faster than its input. */
const MAX_FIELD_CHARS = 10_000;

const phrasesOf = (items: string[]): string[] => items.map(oneLine).filter(Boolean);

/** Undefined where it is neither a list of texts nor one text with commas. */
function readField(field: string): string[] | undefined {
  if (field.length > MAX_FIELD_CHARS) return undefined;
  const { errors, contents } = parseDocument(field, { schema: "failsafe" });
  const value = errors.length === 0 && isMap(contents) && contents.items[0]?.value;
  if (isScalar(value)) return phrasesOf(String(value).split(","));
  return isSeq(value) && value.items.every(isScalar) ? phrasesOf(value.items.map(String)) : undefined;
}

export function triggersOf(exact: string): string[] {
  const field = /^triggers/im.test(exact) && FIELD.exec(splitFrontmatter(toLf(exact)).yaml ?? "")?.[0];
  return (field && readField(field)) || [];
}

/** Stands for a trigger in the mark of the entry that it came from. */
export const printOfTrigger = (phrase: string): string => fingerprint(`trigger: ${phrase}`);

/** A field that cannot be read is left as it is. Frontmatter that held nothing else goes with the last trigger. */
export function editTriggers(exact: string, removed: string[], added: string[] = []): string {
  if (removed.length + added.length === 0) return exact;
  const { yaml, body, bodyLine } = splitFrontmatter(toLf(exact));
  const { 0: field = "", index = yaml?.length } = FIELD.exec(yaml ?? "") ?? {};
  const old = field ? readField(field) : [];
  if (!old || yaml?.trimStart().startsWith("{")) return exact;
  const fresh = [...new Set(added)].filter((phrase) => !old.includes(phrase));
  if (fresh.length === 0 && !old.some((phrase) => removed.includes(phrase))) return exact;

  const lines = linesOf(renderField(field, old, removed, fresh));
  if (yaml === undefined) return spliceLines(exact, 0, 0, ["---", ...lines, "---", ...(/^\S/.test(body) ? [""] : [])]);
  if (lines.length === 0 && yaml === field) return spliceLines(exact, 0, bodyLine + Number(body.startsWith("\n")), []);
  const start = bodyLine - 1 - linesOf(yaml.slice(index)).length;
  return spliceLines(exact, start, start + linesOf(field).length, lines);
}

const linesOf = (text: string): string[] => text.split("\n").slice(0, -1);

/** Empty where no trigger is left. */
function renderField(field: string, old: string[], removed: string[], fresh: string[]): string {
  const phrases = [...old.filter((phrase) => !removed.includes(phrase)), ...fresh];
  if (phrases.length === 0) return "";
  const [key = "", ...written] = field.split(ITEM_START);
  if (old.length > 0 && written.length !== old.length) return `triggers: ${JSON.stringify(phrases)}\n`;
  const indent = /^[ \t]*/.exec(written[0] ?? "  ")?.[0];
  const items = old.flatMap((phrase, at) => (removed.includes(phrase) ? [] : { phrase, text: written[at] }));
  for (const phrase of fresh) {
    // By the alphabet, not at the end, where two branches that both add one would conflict.
    const next = items.findIndex((item) => item.phrase > phrase);
    const text = indent + stringify([phrase], { lineWidth: 0, singleQuote: phrase.includes('"') });
    items.splice(next < 0 ? items.length : next, 0, { phrase, text });
  }
  return (old.length > 0 ? key : "triggers:\n") + items.map(({ text }) => text).join("");
}
