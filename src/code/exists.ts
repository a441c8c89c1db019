// Whether names and paths are in the repository now.

import path from "node:path";
import { isInside } from "../base/files.ts";
import type { Project } from "../project/project.ts";
import { idOf } from "../text/citations.ts";
import { idsOfPath, readCode, withFolders } from "./code.ts";
import { findObjects } from "./history.ts";
import { listFiles, openRepository, prefixOf, type Repository } from "./repository.ts";

const COMMIT = /^[0-9a-f]{7,64}$/;

/**
 * Those of `names` that are not a commit, a file or folder (whole, or its last segments), or a whole word or phrase in
 * a file that git does not ignore. The wiki and the logs do not count. Undefined where there is no repository to ask.
 */
export function findAbsent(project: Project, names: string[]): Set<string> | undefined {
  const absent = new Set(names);
  if (absent.size === 0) return absent;
  const repository = openRepository(project);
  if (!("top" in repository)) return undefined;
  const files = listFiles(repository).filter((file) => !isMemory(repository, file));
  const prefix = prefixOf(repository);
  const places = new Set([...withFolders(files)].flatMap((file) => idsOfPath(prefix, file)));
  const commits = findObjects(
    repository,
    names.filter((name) => COMMIT.test(name)),
  );
  for (const name of names) {
    const key = name.replace(/^(?:\.{0,2}\/)+|\/+$/g, "").normalize("NFC");
    if (commits.has(name) || places.has(idOf({ kind: "path", key }))) absent.delete(name);
  }
  for (const file of files) {
    if (absent.size === 0) break;
    const text = readCode(path.join(repository.top, file)).join("\n");
    for (const name of absent) if (holdsWord(text, name)) absent.delete(name);
  }
  return absent;
}

/** Whether a file is of the wiki or the logs, which are no evidence for themselves. */
export function isMemory({ top, project }: Repository, file: string): boolean {
  return [project.knowledgeDir, project.dailyDir].some((dir) => isInside(dir, path.join(top, file)));
}

export function holdsWord(text: string, word: string): boolean {
  for (let at = text.indexOf(word); at >= 0 && word !== ""; at = text.indexOf(word, at + 1)) {
    if (!/\w/.test((text[at - 1] ?? "") + (text[at + word.length] ?? ""))) return true;
  }
  return false;
}
