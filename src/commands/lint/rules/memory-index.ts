import fs from "node:fs";
import path from "node:path";
import { MEMORY_INDEX, MEMORY_INDEX_CHARS, MEMORY_INDEX_LINES } from "../../../agents/claude/settings.ts";
import { describeMemory, isMemoryIndex, readMemoryPages } from "../../../recall/memory.ts";
import { parseArticle } from "../../../wiki/article.ts";
import { isExternal } from "../../../wiki/links.ts";
import type { Rule } from "../rule.ts";

export const memoryIndex: Rule = {
  name: "memory-index",
  severity: "warning",
  check: ({ project }) => {
    const read = readMemoryPages(project);
    const { dir, entries, index } = describeMemory(read);
    const page = read.pages.find(isMemoryIndex);
    const file = page?.file ?? path.join(dir, MEMORY_INDEX);
    const over = `Claude Code loads only the first ${MEMORY_INDEX_LINES} lines or ${MEMORY_INDEX_CHARS} characters, so nothing from here on. Merge or remove lines.`;
    return [
      ...(index.loadedLines < index.lines ? [{ file, line: index.loadedLines + 1, message: over }] : []),
      ...parseArticle(page?.text ?? "")
        .links.filter((link) => link.kind === "markdown" && !isExternal(link))
        .filter(({ target }) => !fs.existsSync(path.resolve(dir, target)))
        .map(({ line, target }) => ({ file, line, message: `The note ${target} does not exist. Remove its line.` })),
      ...entries
        .filter(({ indexed }) => !indexed)
        .map((note) => ({
          file: path.join(dir, note.file),
          line: 1,
          message: `${MEMORY_INDEX} does not list this note, so no session hears of it. Add a line there, or delete it.`,
        })),
    ];
  },
};
