// Which folder holds the logs where no variable says. `daily/` is also a common name for a person's own journal.

import fs from "node:fs";
import path from "node:path";
import { isFolder, listNames, readIfThere, readText } from "../base/files.ts";
import type { Env } from "../base/process.ts";
import { localDate } from "../base/time.ts";
import { isIgnored } from "../git/ignored.ts";
import { isDated } from "../wiki/layout.ts";

/** Not `knowledge/daily`: a rule that ignores the journal by its name would ignore that too. */
const BESIDE_A_JOURNAL = "cwm-daily";
/** How many of the oldest pages are looked at, and of the newest. */
const SAMPLE = 6;
const OUR_NAME = /(?:-[0-9a-f]{8}|\.raw)\.md$/;
const OUR_START = /^\s*# \S+\s+## .*\s+<a id="\w+"><\/a><!-- cwm /;
/** As claude-memory-compiler and its forks write them. */
const PEER_LOG = /^# Daily Log\W+[\d-]+\s+#{2,3} (?:Sessions$|Session \(|Memory )|^FLUSH_(?:OK|ERROR)\b/m;

type Roots = { root: string; mainRoot: string };

/** `journalDir` is the folder that would have held the logs, had it not been a journal. */
export function chooseLogFolder(roots: Roots, knowledgeDir: string, env: Env): { dir: string; journalDir?: string } {
  const usual = [path.join(roots.root, "daily"), path.join(knowledgeDir, "daily")] as const;
  const beside = path.join(roots.root, BESIDE_A_JOURNAL);
  const journals = usual.filter((dir) => isJournal(roots, dir, env));
  const standing = [beside, ...usual].find((dir) => !journals.includes(dir) && fs.existsSync(dir));
  return { dir: standing ?? (journals.length > 0 ? beside : usual[0]), journalDir: journals.at(-1) };
}

/** A linked worktree has no ignored files, so the main one is asked too. */
function isJournal({ root, mainRoot }: Roots, dir: string, env: Env): boolean {
  return [...new Set([root, mainRoot])].some((each) => {
    const folder = path.join(each, path.relative(root, dir));
    return fs.existsSync(folder) && isPersonal(folder, env) && !holdsOnlyLogs(folder);
  });
}

/** Kept out of git, or a vault or repository of its own, or in use by Obsidian. */
function isPersonal(dir: string, env: Env): boolean {
  const has = (name: string): boolean => fs.existsSync(path.join(dir, name));
  if (has(".obsidian") || has(".git")) return true;
  if (has("../.obsidian")) {
    // People also open a project's wiki in Obsidian. Once `init` has taken the folder, only this setting counts.
    const dailyNotes = readIfThere(path.join(dir, "../.obsidian/daily-notes.json"));
    if (!has(".gitattributes") || /"folder"\s*:\s*"\/?daily\/?"/i.test(dailyNotes)) return true;
  }
  return isIgnored(path.join(dir, `${localDate(new Date())}.md`), env);
}

/** Only the form of a page is looked at, and nothing of it is kept. */
function holdsOnlyLogs(dir: string): boolean {
  if (!isFolder(dir)) return false;
  const names = listNames(dir);
  const dated = names.filter(isDated);
  // An empty folder is ours only if `init` made it.
  if (dated.length === 0) return names.length === 0 && fs.existsSync(path.join(dir, ".gitattributes"));
  const pages = dated.filter((name) => !OUR_NAME.test(name));
  return [...new Set([...pages.slice(-SAMPLE), ...pages.slice(0, SAMPLE)])].every((name) => {
    const file = path.join(dir, name);
    const text = fs.lstatSync(file).isFile() ? readText(file) : undefined;
    return text === undefined || OUR_START.test(text) || PEER_LOG.test(text);
  });
}
