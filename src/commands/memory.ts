import { count } from "../base/text.ts";
import { describeMemory, readMemoryPages } from "../recall/memory.ts";
import { type Call, currentProject, type Result, warnSkipped } from "./command.ts";
import { type Line, styled } from "./output.ts";

export function run(call: Call): Result {
  const read = readMemoryPages(currentProject(call), call.cwd);
  const memory = describeMemory(read);
  warnSkipped(call, read.skipped);
  const lines: Line[] = [
    [styled("bold", memory.dir)],
    ...(memory.unread ? [[styled("yellow", memory.unread.reason)]] : []),
    ...memory.entries.map(({ file, type, description, indexed, loads }): Line => {
      const why = indexed ? " (listed past the part of MEMORY.md that loads)" : " (not listed in MEMORY.md)";
      const unseen = loads ? "" : why;
      return [`  ${file} [${type ?? "no type"}] ${description}`, styled("yellow", unseen)];
    }),
    `${count(memory.entries.length, "note")}. MEMORY.md has room for ${count(memory.index.linesLeft, "more line")} and ${memory.index.charsLeft} characters.`,
    ...(memory.index.linesLeft > 0 && memory.index.charsLeft > 0
      ? []
      : ["It is full: Claude Code loads nothing past that. Merge or remove lines."]),
  ];
  return { value: memory, lines };
}
