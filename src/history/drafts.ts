// Drafts are held operations, checked out in `_pending/`: each article's proposed text, and a manifest of entries and
// base versions. They belong to their branch. Git leaves the folder in place at a switch, so cwm puts them aside.

import path from "node:path";
import * as z from "zod";
import { type Change, foldChanges } from "../base/changes.ts";
import { UserError } from "../base/errors.ts";
import { diskTree } from "../base/file-tree.ts";
import { readJson, readNoSymlink, realPath, relativePath } from "../base/files.ts";
import { createMergeCheck, defaultBranch } from "../git/branches.ts";
import { rootsByWorktree } from "../git/checkout.ts";
import { currentBranch } from "../git/head.ts";
import { resolveCommit } from "../git/revisions.ts";
import { changeTo, transact } from "../project/journal.ts";
import { hasDrafts, listArticles, manifestPath, toArticlePath, treePath, type WikiFiles } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { DRAFTS_FOLDER, WIKI_IGNORES, type Wiki } from "../wiki/layout.ts";
import { type Entry, entryKey } from "../wiki/log.ts";
import type { Marks } from "../wiki/log-comments.ts";
import { dropOperation, idOfKey, listOperations, type Operation } from "./operations.ts";
import { marksByKey, marksFor, marksIn, record } from "./perform.ts";

const manifestSchema = z.object({
  format: z.literal(1),
  branch: z.string().optional(),
  entries: z.record(z.string(), z.enum(["used", "skipped"])),
  written: z.record(z.string(), z.array(z.object({ print: z.string(), notes: z.array(z.number()) }))).default({}),
  supersedes: z.record(z.string(), z.array(z.string())).default({}),
  bases: z.record(z.string(), z.string().nullable()),
});
type Manifest = z.infer<typeof manifestSchema>;

/** A change to an article that is not made yet. `before` is the article then, and `after` the draft as it is now. */
export type Draft = Change & { after: string; draftFile: string };
/** `branch` is the one that they were made on. In team mode they belong to none. */
export type Drafts = { drafts: Draft[]; marks: Marks; branch?: string };

function draftPath(wiki: Wiki, relative: string): string {
  const file = path.join(wiki.knowledgeDir, DRAFTS_FOLDER, relative);
  if (realPath(file) === file) return file;
  throw new UserError(`${file} leads through a symlink. Remove ${DRAFTS_FOLDER} from the wiki folder.`);
}

function readManifest(wiki: Wiki): Manifest | undefined {
  const value = readJson(draftPath(wiki, path.basename(manifestPath(wiki))));
  if (value === undefined) return undefined;
  const parsed = manifestSchema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new UserError(
    `${manifestPath(wiki)} is not a manifest that this cwm can read. Update cwm, or remove its folder and compile again.`,
  );
}

/** A draft that a person deleted is left out; a page that they added counts as a new article. */
export function readDrafts(wiki: WikiFiles): Drafts | undefined {
  const manifest = readManifest(wiki);
  if (!manifest) return undefined;
  const present = listArticles({ ...wiki, files: diskTree(wiki.root), knowledgeDir: path.dirname(manifestPath(wiki)) });
  const drafts = present.map((relative) => {
    if (toArticlePath(wiki, relative) !== relative) {
      throw new UserError(`The draft ${relative} does not stand for an article. Remove it.`);
    }
    const draftFile = draftPath(wiki, relative);
    const file = path.join(wiki.knowledgeDir, relative);
    return { file, draftFile, before: manifest.bases[relative] ?? null, after: readNoSymlink(draftFile) ?? "" };
  });
  return { drafts, marks: marksIn(manifest), branch: manifest.branch };
}

/** Adds changes to articles to the set, with the marks that their entries get once they are accepted. */
export function changesToDraft(wiki: Project, changes: Change[], marks: Marks): Change[] {
  const branch = wiki.store.name === "tree" ? currentBranch(wiki) : undefined;
  const manifest = readManifest(wiki) ?? { format: 1, branch, entries: {}, written: {}, supersedes: {}, bases: {} };
  for (const [key, { result, written, supersedes }] of marks) {
    manifest.entries[key] = result === "used" ? result : "skipped";
    if (written) manifest.written[key] = written;
    if (supersedes) manifest.supersedes[key] = supersedes;
  }
  const drafts = changes.map(({ file, before, after }) => {
    const relative = relativePath(wiki.knowledgeDir, file);
    if (!(relative in manifest.bases)) manifest.bases[relative] = before;
    return changeTo(draftPath(wiki, relative), after);
  });
  return [...wiki.store.ignore(wiki.knowledgeDir, WIKI_IGNORES), ...drafts, manifestChange(wiki, manifest)];
}

function manifestChange(wiki: Wiki, manifest: Manifest): Change {
  return changeTo(manifestPath(wiki), `${JSON.stringify(manifest, null, 2)}\n`);
}

/** Puts other drafts in the place of the present ones. Their entries stay, less the ids in `settled`. */
export function changesToRedraft(
  wiki: WikiFiles,
  edit: (draft: Draft) => Change | Change[],
  settled: string[] = [],
): Change[] {
  const manifest = readManifest(wiki);
  if (!manifest) return [];
  const old = readDrafts(wiki)?.drafts ?? [];
  const edited = old
    .flatMap(edit)
    .map((draft) => ({ ...draft, relative: relativePath(wiki.knowledgeDir, draft.file) }));
  for (const key of Object.keys(manifest.entries)) if (settled.includes(idOfKey(key))) delete manifest.entries[key];
  manifest.bases = Object.fromEntries(edited.map(({ relative, before }) => [relative, before]));
  return foldChanges([
    ...old.map(({ draftFile }) => changeTo(draftFile, null)),
    ...edited.map(({ relative, after }) => changeTo(draftPath(wiki, relative), after)),
    manifestChange(wiki, manifest),
  ]);
}

export function changesToDiscard(wiki: Wiki, { drafts }: Drafts): Change[] {
  return [...drafts.map(({ draftFile }) => draftFile), manifestPath(wiki)].map((file) => changeTo(file, null));
}

/** The sets of drafts that wait on other branches. */
export function listPutAside(project: Project): Operation[] {
  return listOperations(project, { kind: "compile", status: "held" }).filter(({ drafts }) => drafts);
}

/** Leaves in `_pending/` the drafts of the branch that is checked out, or of one that has been merged. */
export function switchDrafts(project: Project): void {
  if (!hasDrafts(project) && listPutAside(project).length === 0) return;
  const here = currentBranch(project);
  if (!here) return;
  const stateOf = createMergeCheck(project);
  const belongsHere = (branch = here): boolean =>
    branch === here || (here === defaultBranch(project)?.name && stateOf(branch) === "merged");
  transact(project, () => {
    const set = readDrafts(project);
    if (!set || belongsHere(set.branch)) return [];
    const changes = set.drafts.map(({ file, before, after }) => ({ file, before, after }));
    const marks = marksFor([], set.marks);
    const held = record(project, { kind: "compile", status: "held", drafts: true, branch: set.branch, changes, marks });
    return [...held, ...changesToDiscard(project, set)];
  });
  transact(project, () => {
    const own = hasDrafts(project) ? undefined : listPutAside(project).find(({ branch }) => belongsHere(branch));
    return own ? [...changesToDraft(project, own.changes, marksByKey(own.marks)), dropOperation(project, own)] : [];
  });
}

/** The keys of the entries whose drafts wait in another worktree. In team mode all worktrees have the same entries. */
function listInOtherWorktrees(project: Project): string[] {
  const roots = project.store.name === "branch" ? [...rootsByWorktree(project.root).values()] : [];
  return roots
    .map((root) => ({ ...project, root, knowledgeDir: path.resolve(root, treePath(project, project.knowledgeDir)) }))
    .filter((wiki) => wiki.root !== project.root && hasDrafts(wiki))
    .flatMap((wiki) => Object.keys(readManifest(wiki)?.entries ?? {}));
}

/** The keys of the entries whose drafts wait in another worktree, or on another branch while that stands. */
export function listDraftedElsewhere(project: Project): string[] {
  const waiting = listPutAside(project).filter(({ branch }) => resolveCommit(project, `refs/heads/${branch}`));
  return [...waiting.flatMap(({ marks }) => marks.map(({ key }) => key)), ...listInOtherWorktrees(project)];
}

export function withoutPutAside(project: Project, entries: Entry[]): Entry[] {
  const keys = new Set(listDraftedElsewhere(project));
  return entries.filter((entry) => !keys.has(entryKey(entry)));
}
