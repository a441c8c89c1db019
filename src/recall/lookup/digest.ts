// What hooks need of one article, taken from its model.
import { hash } from "../../base/hash.ts";
import { clip, oneLine } from "../../base/text.ts";
import { citationsIn } from "../../text/citations.ts";
import { symptomKey } from "../../text/symptoms.ts";
import { folderTerm, nameTerm, pathTerm, quoteTerms, termsOf } from "../../text/words.ts";
import { type Article, articleOf, type Block, statementsOf } from "../../wiki/article.ts";
import { fingerprint } from "../../wiki/fingerprint.ts";
import { describePage, fieldOf, splitFrontmatter } from "../../wiki/frontmatter.ts";
import { type Guard, guardsOf } from "../../wiki/guards.ts";
import type { Page } from "../../wiki/layout.ts";
import { detailsOf } from "../../wiki/notes.ts";
import { renderLabels } from "../../wiki/sources.ts";
import { triggersOf } from "../../wiki/triggers.ts";
import { compact } from "../shown.ts";

/** One statement: a paragraph, a list item, a table's row or a piece of code. */
export type Passage = {
  /** From 1, in the file. */
  line: number;
  /** Its place in the digest's `rows`. */
  row: number;
  words: string;
  labels: string;
  /** The heading above it. */
  section: string;
  /** Of a table's row, the table's head. */
  columns?: string;
  /** The lines of the passages that it needs to be understood: what introduces it, and what its colon promises. */
  needs: number[];
  /** Its terms in order, with a space before and after each. */
  terms: string;
  /** How the trap that it tells of shows itself. */
  symptoms: string[];
  guards: Guard[];
  kind: "rule" | "warning" | "fact" | "code";
  /** Stands for its words in the record of what an agent was given. */
  print: string;
};

/**
 * `rows` are the article as it is shown: each statement is one row, and so is each other line. `triggers` has
 * the terms of each trigger, and `asks` those of all; where there is none, those of its name, title, summary and tags.
 */
export type Digest = {
  title: string;
  summary?: string;
  triggers: string[];
  asks: string;
  rows: string[];
  passages: Passage[];
};

/** What is known of an article without opening its digest. `shares` go with `terms`: see `Holders`. */
export type Card = { path: string; about: string; chars: number; worth: number; terms: string[]; shares: number[] };

const MAX_ABOUT_CHARS = 140;
const MAX_COLUMNS_CHARS = 160;
const MAX_FOLLOWERS = 4;
/** A word of the title, the summary, the tags or the triggers counts as this many in the text. */
const HEAD_WEIGHT = 3;
/** In an article of this many terms, one that comes `HALF_SHARE_COUNT` times has half of the full share. */
const USUAL_TERMS = 300;
const HALF_SHARE_COUNT = 1.5;
/** An article is worth what its lines are, for its size. A tiny one counts as this large. */
const SMALLEST_CHARS = 500;
const WORTH = { rule: 40, warning: 4, fact: 0, code: 0 };

const WARNING =
  /\b(?:never|must|always|do not|don['’]t|avoid|beware|warning|caution|gotcha|pitfall|trap|Symptoms?:)|никогда|нельзя|всегда|обязательно|осторожно|внимание|не долж/i;
/** Under these headings an article points to other pages, and states nothing. */
const POINTERS = /^(?:related|see also|связанн|связи$|см\. также)/i;

/** The fingerprints of a page's lines, by which a note may correct one. */
export function fingerprintsOf(page: Page): string {
  const statements = statementsOf(articleOf(page));
  return statements.map(({ words }) => fingerprint(words)).join(" ");
}

export function whyNotGiven(page: Page): string | undefined {
  return articleOf(page).conflict === undefined ? undefined : "it holds a merge conflict. Resolve it";
}

/** The keys under which a line is filed, so that a hook finds it exactly and at once. A symptom goes by its longest word. */
export function keysOf({ kind, symptoms, guards }: Passage): string[] {
  const longestWord = (text: string): string => text.split(" ").reduce((a, b) => (b.length > a.length ? b : a));
  const symptomKeys = new Set(symptoms.map((symptom) => `symptom ${longestWord(symptomKey(symptom))}`));
  return [...(kind === "rule" ? ["rule"] : []), ...(guards.length > 0 ? ["guard"] : []), ...symptomKeys];
}

export function digestOf(page: Page): { card: Card; digest: Digest } {
  const article = articleOf(page);
  const { title, summary } = describePage(page);
  const { yaml, bodyLine } = splitFrontmatter(page.text);
  const statements = statementsOf(article);
  const { rows, rowAt } = rowsOf(article, statements, bodyLine, title);
  const passages = statements.flatMap((block, index) => {
    const onlyPoints = POINTERS.test(block.section.at(-1) ?? "") && guardsOf(block.words).length === 0;
    if (block.words === "" || onlyPoints) return [];
    return passageOf(block, rowAt.get(block.start) ?? 0, neededBy(block, statements, index));
  });
  const name = page.path.replace(/^.*\/|\.md$/gi, "");
  const head = termsOf([name, title, summary, fieldOf(yaml, "aliases"), fieldOf(yaml, "tags")].join(" "));
  const triggers = triggersOf(page.text)
    .map((phrase) => termsOf(phrase).join(" "))
    .filter(Boolean);
  const asks = triggers.length > 0 ? triggers.join(" ").split(" ") : head;
  const headings = article.blocks.flatMap(({ heading }) => (heading && heading.level > 1 ? termsOf(heading.text) : []));
  const terms = passages.flatMap((passage) => passage.terms.trim().split(" "));
  const chars = rows.join("\n").length;
  const card = {
    path: page.path,
    about: compact(clip(summary ?? title, MAX_ABOUT_CHARS)),
    chars,
    worth: Math.ceil((1e6 * passages.reduce((sum, { kind }) => sum + WORTH[kind], 1)) / (chars + SMALLEST_CHARS)),
    ...sharesOf(new Set([...head, ...asks, ...terms.flatMap(foldersOf)]), [...headings, ...terms]),
  };
  return {
    card,
    digest: {
      title: compact(title),
      summary: summary && card.about,
      triggers,
      asks: ` ${asks.join(" ")} `,
      rows,
      passages,
    },
  };
}

function rowsOf({ lines }: Article, statements: Block[], bodyLine: number, title: string) {
  const ends = new Map(statements.map(({ start, end }) => [start, end]));
  const hasTitle = lines
    .slice(bodyLine)
    .find((line) => line.trim())
    ?.startsWith("# ");
  const rows = hasTitle ? [] : [compact(`# ${title}`)];
  const rowAt = new Map<number, number>();
  for (let start = bodyLine; start < lines.length; ) {
    const end = Math.max(start + 1, ends.get(start) ?? 0);
    const row = compact(lines.slice(start, end).join("\n"));
    rowAt.set(start, rows.length);
    if (row !== "" || rows.at(-1)) rows.push(row);
    start = end;
  }
  if (rows.at(-1) === "") rows.pop();
  return { rows, rowAt };
}

function passageOf(block: Block, row: number, needed: Block[]): Passage {
  const words = compact(block.words);
  const head = block.kind === "row" ? block.parent?.children[0] : undefined;
  const { amended: _, ...labels } = { ...(block.kind === "row" && block.parent?.labels), ...block.labels };
  // A link's target is no part of what the line says.
  const said = block.words.replace(/\]\([^()]*\)|\[\[[^\]]*\]\]/g, " ");
  return {
    line: block.start + 1,
    row,
    words,
    labels: compact(renderLabels(labels)),
    section: block.section.length > 0 ? compact(oneLine(block.section.at(-1) ?? "")) : "",
    columns: head && compact(clip(oneLine(head.words), MAX_COLUMNS_CHARS)),
    needs: needed.map(({ start }) => start + 1),
    terms: ` ${[...termsOf(said), ...citedIn(block)].join(" ")} `,
    symptoms: detailsOf(block.words).symptoms,
    guards: block.kind === "paragraph" ? guardsOf(block.words) : [],
    kind: kindOf(block),
    print: hash(words, 8),
  };
}

function kindOf({ kind, labels, words }: Block): Passage["kind"] {
  if ("rule" in labels) return "rule";
  if (kind === "code") return "code";
  return WARNING.test(words) ? "warning" : "fact";
}

function neededBy(block: Block, statements: Block[], index: number): Block[] {
  const promises = ({ kind, words }: Block): boolean => kind === "paragraph" && /:\**$/.test(words);
  const isBelow = (lead: Block, next: Block): boolean => next.kind === "code" || next.depth > lead.depth;
  const before = statements[index - 1];
  const lead = before && promises(before) && isBelow(before, block) ? before : block.parent;
  const after = promises(block) ? statements.slice(index + 1, index + 1 + MAX_FOLLOWERS) : [];
  const end = after.findIndex((next) => !isBelow(block, next));
  return [...(lead ? [lead] : []), ...(end < 0 ? after : after.slice(0, end))];
}

function sharesOf(head: Set<string>, body: string[]): Pick<Card, "terms" | "shares"> {
  const counts = new Map([...head].map((term) => [term, HEAD_WEIGHT]));
  const dilution = 0.5 + (0.5 * body.length) / USUAL_TERMS;
  for (const term of body) if (term) counts.set(term, (counts.get(term) ?? 0) + 1 / dilution);
  const shares = [...counts.values()].map((count) => Math.ceil((100 * count) / (count + HALF_SHARE_COUNT)));
  return { terms: [...counts.keys()], shares };
}

// The paths, names and messages that a block cites, as terms.

const WIKILINK_OR_URL = /\[\[[^\]]*\]\]|\b\w{2,8}:\/\/\S+/g;
const PATH_CHARACTERS = /[\p{L}\p{N}_@$./-]+/gu;
/** As in `/api/users`: an address on a server, not a folder. */
const ROUTE = /^\/[^.]*$/;
const BUILD_FILE = /\b[A-Z][a-z]+file\b/g;
const CLASS_NAME = /^[A-Z][a-z]{3,}$/;
const QUOTATION = /["“«][^"“”«»]+["”»]/g;

/** A path counts wherever it stands. A plain word is a name only in a code span. */
function citedIn({ words, spans }: Block): Set<string> {
  const code = spans.map(({ text }) => text);
  const runs = words.replace(WIKILINK_OR_URL, " ").match(PATH_CHARACTERS) ?? [];
  const paths = runs.map((run) => run.replace(/\.$/, "")).filter((run) => /[./]/.test(run));
  const citations = [...code, ...paths].filter((text) => !ROUTE.test(text)).flatMap(citationsIn);
  const quotations = words.match(QUOTATION)?.map((quotation) => quotation.slice(1)) ?? [];
  return new Set([
    ...citations.map(({ kind, key }) => (kind === "path" ? pathTerm(key) : nameTerm(key))),
    ...(words.match(BUILD_FILE) ?? []).map(pathTerm),
    ...code.filter((text) => CLASS_NAME.test(text)).map(nameTerm),
    ...[...code, ...quotations].flatMap((text) => text.split(": ").flatMap(quoteTerms)),
  ]);
}

/** For a path's term, those of the folders that it lies in or names. */
function foldersOf(term: string): string[] {
  const segments = term.startsWith("/") ? term.slice(1).split("/") : [];
  return segments.flatMap((name, last) =>
    name.includes(".", 1) ? [] : folderTerm(segments.slice(0, last + 1).join("/")),
  );
}
