// The rules about entries and the lines that were compiled from them.
import { count } from "../../../base/text.ts";
import { believedDate, daysSince } from "../../../base/time.ts";
import { articleOf, everyBlock } from "../../../wiki/article.ts";
import { uncompiled as waiting } from "../../../wiki/log.ts";
import { citesRetracted, findRetracted } from "../../../wiki/retraction.ts";
import type { Rule } from "../rule.ts";

/** A merge can bring back what `forget` or `undo` removed. */
export const retracted: Rule = {
  name: "retracted",
  severity: "error",
  check: ({ articles, entries, retractions }) => {
    const message = "This line comes from an entry that was forgotten or rejected. Delete it, or run cwm compile.";
    const inArticles = articles
      .filter(({ text }) => citesRetracted(text, retractions))
      .flatMap((page) => {
        const { removed } = findRetracted(articleOf(page), retractions);
        return removed
          .filter(({ heading }) => !heading)
          .map(({ start }) => ({ file: page.file, line: start + 1, message }));
      });
    const inLogs = entries
      .filter(({ remnant }) => remnant)
      .map(({ file, start, id }) => ({
        file,
        line: start + 1,
        message: `Words that were forgotten in entry ${id} are back in its log. Run cwm compile to remove them.`,
      }));
    return [...inArticles, ...inLogs];
  },
};

/** Where a block has other words or sources too, only a person can tell what the retracted entry gave it. */
export const retractedSource: Rule = {
  name: "retracted-source",
  severity: "warning",
  check: ({ articles, retractions }) => {
    const message =
      "This line cites an entry that was forgotten or rejected. Take out what came from it, and its link.";
    return articles
      .filter(({ text }) => citesRetracted(text, retractions))
      .flatMap((page) =>
        findRetracted(articleOf(page), retractions).kept.map(({ start }) => ({
          file: page.file,
          line: start + 1,
          message,
        })),
      );
  },
};

export const uncited: Rule = {
  name: "uncited",
  severity: "warning",
  check: ({ pages, entries }) => {
    const cited = new Set(pages.flatMap((page) => articleOf(page).links.map(({ anchor }) => anchor)));
    return entries
      .filter(({ id, result }) => result === "used" && !cited.has(id))
      .map(({ file, start, id }) => ({
        file,
        line: start + 1,
        message: `Entry ${id} is marked used, but no article cites it. If a merge lost its lines, run cwm compile --again ${id}; if they were removed on purpose, run cwm forget ${id}.`,
      }));
  },
};

export const uncompiled: Rule = {
  name: "uncompiled",
  severity: "notice",
  check: ({ entries }) => {
    const logs = new Map<string, { line: number; amount: number }>();
    for (const { file, start } of waiting(entries)) {
      const { line = Infinity, amount = 0 } = logs.get(file) ?? {};
      logs.set(file, { line: Math.min(line, start + 1), amount: amount + 1 });
    }
    return [...logs].map(([file, { line, amount }]) => ({
      file,
      line,
      message: `It has ${count(amount, "entry", "entries")} not compiled. Run cwm compile, or cwm compile --mark-done to leave them be.`,
    }));
  },
};

const MAX_PLANNED_DAYS = 30;
const LABEL = "(planned)";

/** A block is as old as its newest source. One with no source has no known age. */
export const unconfirmed: Rule = {
  name: "unconfirmed",
  severity: "warning",
  check: ({ articles, now }) =>
    articles
      .filter(({ text }) => text.includes(LABEL))
      .flatMap((page) => {
        const { file } = page;
        return everyBlock(articleOf(page)).flatMap(({ start, labels, sources }) => {
          const dates = "planned" in labels ? sources.map(({ date }) => believedDate(date, now)) : [];
          const newest = dates.sort().at(-1);
          if (!newest || !(daysSince(newest, now) > MAX_PLANNED_DAYS)) return [];
          const message = `This has been planned since ${newest}. If it is done, remove the label; if it was dropped, remove the line.`;
          return { file, line: start + 1, message };
        });
      }),
};
