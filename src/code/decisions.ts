// Which lines a user decided. Where the code does not follow one, the code may be what is wrong.

import { remembering } from "../base/lists.ts";
import { readDays } from "../project/logs.ts";
import type { Project } from "../project/project.ts";
import { rank } from "../text/rank.ts";
import type { Block } from "../wiki/blocks.ts";

/** A block is judged by the note that is most like it, among those of the entries that it cites. */
export function createDecisionTest(project: Project): (block: Block) => boolean {
  const entriesOf = remembering((day) => readDays(project, [day]));
  return (block) => {
    const { labels, sources } = block.kind === "row" ? (block.parent ?? block) : block;
    const entries = sources.flatMap(({ date, id }) => entriesOf(date).filter((entry) => entry.id === id));
    const notes = entries.flatMap((entry) => entry.notes).map((note) => ({ ...note, path: "" }));
    const [note] = rank(notes, block.words).found;
    return "rule" in labels || (note?.byUser === true && note.kind === "decision");
  };
}
