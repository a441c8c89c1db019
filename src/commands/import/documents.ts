// Decision records and design documents, as candidates for import.

import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../base/errors.ts";
import { diskTree } from "../../base/file-tree.ts";
import { isInside, realPath, relativePath } from "../../base/files.ts";
import { hash } from "../../base/hash.ts";
import { localDate, localTime } from "../../base/time.ts";
import { lastChanged } from "../../git/log.ts";
import { refusesToAdd } from "../../git/work-tree.ts";
import { readPage } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { wordingOf } from "../../wiki/fingerprint.ts";
import type { Candidate } from "./candidates.ts";

const MAX_DOCUMENT_BYTES = 120_000;

/** Its id follows its words, so a document is read again only after a real edit. */
export function readDocument(project: Project, cwd: string, given: string): Omit<Candidate, "date" | "time"> {
  const file = realPath(path.resolve(cwd, given));
  const name = relativePath(project.root, file);
  const refuse = (why: string): UserError => new UserError(`${given} cannot be imported: ${why}.`);
  if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) throw refuse("there is no such file");
  if (!isInside(project.root, file))
    throw refuse("it is outside the project, so no article could link to it. Copy it in");
  if (isMemory(project, file)) throw refuse("it is part of the wiki or the logs already");
  if (/["<>]|\s\s|[^\S ]/.test(name)) throw refuse("a log cannot record its name. Rename it");
  const page = readPage({ ...project, files: diskTree(project.root) }, project.root, name, MAX_DOCUMENT_BYTES);
  if ("reason" in page) throw refuse(page.reason);
  if (!page.text.trim()) throw refuse("it is empty");
  const id = hash(`document ${wordingOf(page.text)}`, 8);
  return { id, meta: { session: "document", document: name }, role: "document", name, text: page.text, files: [] };
}

function isMemory(project: Project, file: string): boolean {
  return [project.knowledgeDir, project.dailyDir].some((dir) => isInside(dir, file));
}

/** Oldest first. A document is dated by its last commit, so that an old one corrects no newer line. */
export function pickDocuments(project: Project, cwd: string, paths: string[], now: Date): Candidate[] {
  const documents = paths.map((given) => {
    const document = readDocument(project, cwd, given);
    if (refusesToAdd(project, document.name)) {
      throw new UserError(`git ignores ${given}, so what it says should not reach the team's wiki. Use cwm note.`);
    }
    const stamp = lastChanged(project, document.name) ?? `${localDate(now)}T${localTime(now)}`;
    return { ...document, date: stamp.slice(0, 10), time: stamp.slice(11, 16) };
  });
  return [...new Map(documents.map((each) => [each.id, each])).values()].sort((a, b) => a.date.localeCompare(b.date));
}
