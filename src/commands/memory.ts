import { count } from "../base/text.ts";
import { describeMemory, readMemoryPages } from "../recall/memory.ts";
import { type Call, currentProject, type Result, warnSkipped } from "./command.ts";
import { type Line, styled } from "./output.ts";

export function run(call: Call): Result {
  const read = readMemoryPages(currentProject(call), call.cwd);
  const memory = describeMemory(read);
  warnSkipped(call, read.skipped);
  const { dir, unread, entries, index } = memory;
  const isFull = index.linesLeft <= 0 || index.charsLeft <= 0;
  const lines: Line[] = [
    [styled("bold", dir)],
    unread && [styled("yellow", unread.reason)],
    ...entries.map(({ file, type, description, indexed, loads }): Line => {
      const why = indexed ? " (listed past the part of MEMORY.md that loads)" : " (not listed in MEMORY.md)";
      return [`  ${file} [${type ?? "no type"}] ${description}`, styled("yellow", loads ? "" : why)];
    }),
    `${count(entries.length, "note")}. MEMORY.md has room for ${count(index.linesLeft, "more line")} and ${index.charsLeft} characters.`,
    isFull && "It is full: Claude Code loads nothing past that. Merge or remove lines.",
  ];
  return { value: memory, lines };
}
