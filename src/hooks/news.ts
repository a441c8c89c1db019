// The user's line at the start: what was learnt since last time, and what waits for them. Usually there is none.

import { clip, count } from "../base/text.ts";
import { findLostLines } from "../history/lost.ts";
import { takeNews } from "../history/news.ts";
import type { Project } from "../project/project.ts";
import { describeUnshared } from "../team/record.ts";

const MAX_NOTE_CHARS = 90;

/** What was learnt is told once, unless the start is `dry`. */
export function describeNews(project: Project, dry: boolean): string[] {
  const learnt = takeNews(project, dry);
  const more = learnt.length > 1 ? ` and ${count(learnt.length - 1, "more note")}` : "";
  const lost = new Set(findLostLines(project, "recent").map(({ id }) => id)).size;
  const messages = [
    learnt.length > 0 && `Learnt since last time: "${clip(learnt.at(-1) ?? "", MAX_NOTE_CHARS)}"${more} (cwm log).`,
    lost > 0 &&
      `A reset or checkout took the compiled lines of ${count(lost, "entry", "entries")}: cwm compile --again restores them.`,
    describeUnshared(project),
  ];
  return messages.filter((message) => typeof message === "string");
}
