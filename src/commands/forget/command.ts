import { clip, oneLine } from "../../base/text.ts";
import type { BlockPlace } from "../../history/retract.ts";
import { displayPath } from "../../wiki/layout.ts";
import { type Call, currentProject, type Result } from "../command.ts";
import type { Line } from "../output.ts";
import { forget } from "./forget.ts";

const MAX_QUOTE_CHARS = 200;

export async function run(call: Call): Promise<Result> {
  const project = currentProject(call);
  const { name, articles, removedLines, keptLines, putBack, unreached } = forget(project, call.args[0] ?? "");
  const shown = ({ file }: { file: string }): string => displayPath(project, file);
  const changed = articles.filter(({ after }) => after !== null).map(shown);
  const removed = articles.filter(({ after }) => after === null).map(shown);
  const stillCited = [
    ...keptLines.map((place) => ({ path: shown(place), line: place.line })),
    ...unreached.map((file) => ({ path: shown(file), line: 1 })),
  ];
  const quoted = (place: BlockPlace): string =>
    `${shown(place)}:${place.line} "${clip(oneLine(place.text), MAX_QUOTE_CHARS)}"`;
  const lines: Line[] = [
    ...removedLines.map((place) => `removed ${quoted(place)}`),
    ...putBack.map((place) => `put back ${quoted(place)}, which that had replaced`),
    ...changed.map((file) => `updated ${file}; check that its title and summary still hold`),
    ...removed.map((file) => `removed ${file}, which held nothing else; cwm lint finds any link to it`),
    ...keptLines.map((place) => `left ${quoted(place)}: compile did not write all of it from this alone. Check it`),
    ...unreached.map((file) => `left ${shown(file)}: ${file.reason}`),
    `${name} is forgotten${stillCited.length > 0 ? ", but for what is left above" : ""}. What was committed stays in git's history.`,
    ...(project.store.name === "branch"
      ? ["If the team has it, their copies and your checkout keep it until you run cwm share and that is merged."]
      : []),
  ];
  return { value: { id: name, changed, removed, stillCited }, lines };
}
