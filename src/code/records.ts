// The pages, sections and table columns that tell of their own time on purpose: plans, changelogs, decision records.

import { articleOf, type Block } from "../wiki/article.ts";
import { describePage, fieldOf, splitFrontmatter } from "../wiki/frontmatter.ts";
import type { Page } from "../wiki/layout.ts";
import { anyOf } from "./tense.ts";

const HEAD_CHARS = 600;

const matching = (...patterns: string[]): RegExp => new RegExp(patterns.join("|"), "imu");

const KINDS =
  anyOf(`plans?, proposals?, rfcs?, adrs?, decision.(?:records?|log), change.?logs?, release.notes, releases,
  archived?, post-?mortems?, retrospectives?, roadmap, migration.guide, investigation, audit, recommendations,
  refactor(?:ing)?`);
/** As the end of a page's name, these are as likely to be its subject: "background tasks". */
const FOLDER_KINDS = anyOf("decisions, specs, bug-?fixes, incidents, reports, tasks, completed, history, drafts, blog");
const RECORD_FOLDER = matching(`${KINDS}/`, `(?:^|/)[._]?${FOLDER_KINDS}/`);
const RECORD_NAME = matching(
  `${KINDS}$`,
  `^${anyOf("adr, rfc, plan, proposal")}`,
  "^(?:history|changes|news)$",
  "^(?:pr|issue)\\W+\\d",
  "(?:19|20)\\d\\d[-_.]?[01]\\d[-_.]?[0-3]\\d",
  "v\\d+(?:\\.|.to.v?)\\d",
);
const STATUS = matching(
  anyOf(`draft, propos\\w+, accepted, approved, rejected, superseded, deprecated, implemented, completed?, done,
    resolved, archived, plan\\w*, review, in progress, to do`),
);
const OPENING_OF_RECORD = matching(
  "^\\W*date\\W+.*(?:19|20)\\d\\d",
  "^\\W*authors?\\W*:",
  "\\bas of\\b[^.]{0,40}\\d",
  "\\bthis is an? (?:\\w+ )?(?:plan|proposal|draft)\\b",
  "\\bthis \\w+ proposes\\b",
  "по состоянию на",
);
/** A text that argues for a change has several of these headings. A description of what exists has one at most. */
const PROPOSAL_HEADING = matching(
  `(?<=^[\\W\\d]{0,9})${anyOf(`non-?goals, proposal, proposed, open questions, next steps, rollout, implementation plan,
    alternatives, prior (?:art|work), future (?:work|possibilities), recommendations?, (?:phase|milestone) \\d,
    (?:acceptance|success) criteria, consequences`)}`,
);
const PAST_HEADING = matching(
  anyOf("changelog, alternatives, rejected, deprecated, removed, legacy, historical, миграция, отвергнут\\p{L}+"),
  "^\\W*(?:history|before|история)\\W*$",
  "^\\W*(?:migrating|upgrading|v?\\d+\\.\\d+\\.\\d)",
  "\\d{4}-\\d\\d-\\d\\d",
);
const PAST_COLUMN = matching(anyOf("old, before, previous, former, legacy, original, removed, было, стар\\p{L}+"));

/** A record is known by its folder, name or title, by a status, date or author at its head, or by its headings. */
export function isOfItsTime(page: Page): boolean {
  const { yaml, body } = splitFrontmatter(page.text);
  const names = [page.path.replace(/^.*\/|(?:\.[a-z]{2})?\.md$/gi, ""), describePage(page).title];
  const head = body.slice(0, HEAD_CHARS);
  const status = fieldOf(yaml, "status") ?? /^\W*status\W*:(.*)/im.exec(head)?.[1];
  const headings = articleOf(page).blocks.flatMap(({ heading }) => PROPOSAL_HEADING.exec(heading?.text ?? "") ?? []);
  return (
    RECORD_FOLDER.test(page.path) ||
    names.some((name) => RECORD_NAME.test(name)) ||
    STATUS.test(status ?? "") ||
    OPENING_OF_RECORD.test(head) ||
    new Set(headings.map((text) => text.toLowerCase())).size > 1
  );
}

/** Whether a heading above the block, the page's title aside, says that it tells of the past. */
export function isPastSection({ section, heading }: Block): boolean {
  return [...section.slice(1), heading?.text ?? ""].some((text) => PAST_HEADING.test(text));
}

/** Whether a span stands in a table's column of old names. */
export function isInPastColumn({ kind, text, parent }: Block, span: string): boolean {
  if (kind !== "row") return false;
  const cellsOf = (row = ""): string[] => row.replace(/^\s*\|/, "").split(/(?<!\\)\|/);
  const column = cellsOf(text).findIndex((cell) => cell.includes(span));
  return PAST_COLUMN.test(cellsOf(parent?.children[0]?.text)[column] ?? "");
}
