// The rules about entries and the lines that were compiled from them.
import { groupBy } from "../../../base/lists.ts";
import { count } from "../../../base/text.ts";
import { believedDate, daysSince } from "../../../base/time.ts";
import { readPushedSymptoms, STUBBORN_SESSIONS } from "../../../recall/push/given.ts";
import { articleOf, type Block, everyBlock, statementsOf } from "../../../wiki/article.ts";
import { uncompiled as waiting } from "../../../wiki/log.ts";
import { detailsOf } from "../../../wiki/notes.ts";
import { citesRetracted, findRetracted } from "../../../wiki/retraction.ts";
import { type Fault, faultsIn, type LintInput } from "../findings.ts";

/** A merge can bring back what `forget` or `undo` removed. */
export function retracted({ articles, entries, retractions }: LintInput): Fault[] {
  const message = "This line comes from an entry that was forgotten or rejected. Delete it, or run cwm compile.";
  const inArticles = articles
    .filter(({ text }) => citesRetracted(text, retractions))
    .flatMap((page) =>
      faultsIn(page, findRetracted(articleOf(page), retractions).removed, ({ heading }) => (heading ? [] : [message])),
    );
  const inLogs = entries
    .filter(({ remnant }) => remnant)
    .map(({ file, start, id }) => ({
      file,
      line: start + 1,
      message: `Words that were forgotten in entry ${id} are back in its log. Run cwm compile to remove them.`,
    }));
  return [...inArticles, ...inLogs];
}

/** Where a block has other words or sources too, only a person can tell what the retracted entry gave it. */
export function retractedSource({ articles, retractions }: LintInput): Fault[] {
  const message = "This line cites an entry that was forgotten or rejected. Take out what came from it, and its link.";
  return articles
    .filter(({ text }) => citesRetracted(text, retractions))
    .flatMap((page) => faultsIn(page, findRetracted(articleOf(page), retractions).kept, () => [message]));
}

export function uncited({ pages, entries }: LintInput): Fault[] {
  const cited = new Set(pages.flatMap((page) => articleOf(page).links.map(({ anchor }) => anchor)));
  return entries
    .filter(({ id, result }) => result === "used" && !cited.has(id))
    .map(({ file, start, id }) => ({
      file,
      line: start + 1,
      message: `Entry ${id} is marked used, but no article cites it. If a merge lost its lines, run cwm compile --again ${id}; if they were removed on purpose, run cwm forget ${id}.`,
    }));
}

export function uncompiled({ entries }: LintInput): Fault[] {
  return [...groupBy(waiting(entries), ({ file }) => file)].map(([file, own]) => ({
    file,
    line: Math.min(...own.map(({ start }) => start)) + 1,
    message: `It has ${count(own.length, "entry", "entries")} not compiled. Run cwm compile, or cwm compile --mark-done to leave them be.`,
  }));
}

const MAX_PLANNED_DAYS = 30;

/** A block is as old as its newest source. One with no source has no known age. */
export function unconfirmed({ articles, now }: LintInput): Fault[] {
  const messagesOf = ({ labels, sources }: Block): string[] => {
    const dates = "planned" in labels ? sources.map(({ date }) => believedDate(date, now)) : [];
    const newest = dates.sort().at(-1);
    if (!newest || !(daysSince(newest, now) > MAX_PLANNED_DAYS)) return [];
    return [
      `This has been planned since ${newest}. If it is done, remove the label; if it was dropped, remove the line.`,
    ];
  };
  const withPlans = articles.filter(({ text }) => text.includes("(planned)"));
  return withPlans.flatMap((page) => faultsIn(page, everyBlock(articleOf(page)), messagesOf));
}

/** A line is pushed when its failure has already happened, so each push is one more time that it came back. */
export function recurring({ project, pages }: LintInput): Fault[] {
  const pushesOf = readPushedSymptoms(project);
  const withSymptoms = pages.filter(({ text }) => text.includes("Symptom"));
  return withSymptoms.flatMap((page) =>
    faultsIn(page, statementsOf(articleOf(page)), ({ words }) => {
      const symptom = detailsOf(words).symptoms.find((each) => pushesOf(each) >= STUBBORN_SESSIONS);
      if (!symptom) return [];
      return [
        `\`${symptom}\` keeps coming back, although this line was pushed for it in ${pushesOf(symptom)} sessions. Remove the cause, or check the line's cure.`,
      ];
    }),
  );
}
