// The personal layer: notes that Claude Code loads by itself, on this machine only.

import {
  autoMemoryDir,
  LOCAL_SETTINGS,
  MEMORY_INDEX,
  MEMORY_INDEX_CHARS,
  MEMORY_INDEX_LINES,
} from "../agents/claude/settings.ts";
import { isInside, listNames } from "../base/files.ts";
import { takeFitting } from "../base/text.ts";
import { findCheckout } from "../git/checkout.ts";
import { readPages } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { describePage, fieldOf, splitFrontmatter } from "../wiki/frontmatter.ts";
import type { Page, Skipped } from "../wiki/layout.ts";

/** `indexed`: MEMORY.md links it. `loads`: that line is in the part that the client loads. */
type MemoryNote = {
  file: string;
  name: string;
  description: string;
  type: string | null;
  indexed: boolean;
  loads: boolean;
};
export type Memory = {
  dir: string;
  unread?: Unread;
  entries: MemoryNote[];
  index: { lines: number; loadedLines: number; chars: number; linesLeft: number; charsLeft: number };
};

/** A folder that the client uses for its memory, but that cwm does not read. */
type Unread = { dir: string; reason: string };
type MemoryPages = { dir: string; pages: Page[]; skipped: Skipped[]; unread?: Unread };

/** The client names the folder after the repository in which it is launched; outside git, after `launchDir` itself. */
export function readMemoryPages(project: Project, launchDir = project.root): MemoryPages {
  const [shared, ...local] = project.settings;
  const top = findCheckout(isInside(project.root, launchDir) ? launchDir : project.root)?.mainTop ?? launchDir;
  // The shared settings are left out: a cloned repository may not choose a folder outside itself.
  const dir = autoMemoryDir(top, local, project.env);
  const used = autoMemoryDir(top, project.settings, project.env);
  const reason =
    `autoMemoryDirectory in ${shared.file} makes Claude Code keep your notes in ${used}. cwm does not read that ` +
    `folder, because a repository may not choose one. If you trust it, copy that setting to ${LOCAL_SETTINGS}.`;
  const names = listNames(dir).filter((name) => /\.md$/i.test(name));
  return { dir, ...readPages(project, dir, names), unread: used === dir ? undefined : { dir: used, reason } };
}

export function isMemoryIndex(page: Page): boolean {
  return page.path.toLowerCase() === MEMORY_INDEX.toLowerCase();
}

export function describeMemory({ dir, pages, unread }: Omit<MemoryPages, "skipped">): Memory {
  const text = pages.find(isMemoryIndex)?.text.trim() ?? "";
  const lines = text ? text.split("\n") : [];
  const loaded = takeFitting(lines.slice(0, MEMORY_INDEX_LINES), MEMORY_INDEX_CHARS + 1);
  const entries = pages
    .filter((page) => !isMemoryIndex(page))
    .map((page) => {
      const { yaml } = splitFrontmatter(page.text);
      const { title, summary = "" } = describePage(page);
      // Older notes have a flat `type`; newer ones have it under `metadata`.
      const type = /(?:^[ \t]*|^metadata:.*[{,] *)type: *["']?(\w+)/im.exec(yaml ?? "")?.[1]?.toLowerCase() ?? null;
      const name = fieldOf(yaml, "name") ?? title;
      return {
        file: page.path,
        name,
        description: summary,
        type,
        indexed: links(text, page),
        loads: links(loaded.join("\n"), page),
      };
    });
  const linesLeft = Math.max(0, MEMORY_INDEX_LINES - lines.length);
  const charsLeft = Math.max(0, MEMORY_INDEX_CHARS - text.length);
  return {
    dir,
    unread,
    entries,
    index: { lines: lines.length, loadedLines: loaded.length, chars: text.length, linesLeft, charsLeft },
  };
}

function links(index: string, page: Page): boolean {
  const text = index.normalize("NFC").toLowerCase();
  const name = page.path.normalize("NFC");
  return [name, encodeURI(name)].some((form) => [..."(/<["].some((lead) => text.includes(lead + form.toLowerCase())));
}
