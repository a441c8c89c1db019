import { believedDate, daysSince } from "../../../base/time.ts";
import { articleOf, everyBlock } from "../../../wiki/article.ts";
import type { Rule } from "../rule.ts";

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
