// The one set of drafts in `_pending/`: each article's proposed text, and a manifest of entries and base versions.
import path from "node:path";
import * as z from "zod";
import { UserError } from "../../base/errors.ts";
import { readJson, readNoSymlink, realPath, relativePath } from "../../base/files.ts";
import { WIKI_IGNORES, withRules } from "../../project/git-files.ts";
import { listArticles } from "../../project/pages.ts";
import { manifestPath } from "../../project/state/backlog.ts";
import { type Change, changeTo } from "../../project/state/journal.ts";
import { retractFrom } from "../../wiki/article-edit.ts";
import type { Wiki } from "../../wiki/layout.ts";
import { DRAFTS_FOLDER } from "../../wiki/layout.ts";
import { toArticlePath } from "./paths.ts";
import type { Results } from "./publish.ts";

const manifestSchema = z.object({
  format: z.literal(1),
  entries: z.record(z.string(), z.enum(["used", "skipped"])),
  bases: z.record(z.string(), z.string().nullable()),
});
type Manifest = z.infer<typeof manifestSchema>;

/** `base` is the article's text when the draft was made (null for a new one); `text` is the draft as it is now. */
export type Draft = { path: string; articleFile: string; draftFile: string; base: string | null; text: string };
export type Drafts = { drafts: Draft[]; results: Results };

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
export function readDrafts(wiki: Wiki): Drafts | undefined {
  const manifest = readManifest(wiki);
  if (!manifest) return undefined;
  const present = listArticles({ ...wiki, knowledgeDir: path.dirname(manifestPath(wiki)) });
  const drafts = present.map((relative) => {
    if (toArticlePath(wiki, relative) !== relative)
      throw new UserError(`The draft ${relative} does not stand for an article. Remove it.`);
    const draftFile = draftPath(wiki, relative);
    const articleFile = path.join(wiki.knowledgeDir, relative);
    return {
      path: relative,
      articleFile,
      draftFile,
      base: manifest.bases[relative] ?? null,
      text: readNoSymlink(draftFile) ?? "",
    };
  });
  return { drafts, results: new Map(Object.entries(manifest.entries)) };
}

/** Adds a batch to the set. */
export function draftChanges(wiki: Wiki, changes: Change[], results: Results): Change[] {
  const manifest = readManifest(wiki) ?? { format: 1, entries: {}, bases: {} };
  Object.assign(manifest.entries, Object.fromEntries(results));
  const drafts = changes.map(({ file, before, after }) => {
    const relative = relativePath(wiki.knowledgeDir, file);
    if (!(relative in manifest.bases)) manifest.bases[relative] = before;
    return changeTo(draftPath(wiki, relative), after);
  });
  const ignore = withRules(wiki.knowledgeDir, ".gitignore", WIKI_IGNORES);
  return [ignore, ...drafts, manifestChange(wiki, manifest)];
}

function manifestChange(wiki: Wiki, manifest: Manifest): Change {
  return changeTo(manifestPath(wiki), `${JSON.stringify(manifest, null, 2)}\n`);
}

/** Takes the blocks drawn from the given entries out of the drafts and their base versions. */
export function retractInDrafts(wiki: Wiki, ids: Set<string>): Change[] {
  const manifest = readManifest(wiki);
  if (!manifest) return [];
  for (const [relative, base] of Object.entries(manifest.bases)) manifest.bases[relative] = retractFrom(base, ids);
  const drafts = readDrafts(wiki)?.drafts ?? [];
  return [
    ...drafts.map(({ draftFile, text }) => changeTo(draftFile, retractFrom(text, ids))),
    manifestChange(wiki, manifest),
  ];
}

export function removalChanges(wiki: Wiki, { drafts }: Drafts): Change[] {
  return [...drafts.map(({ draftFile }) => draftFile), manifestPath(wiki)].map((file) => changeTo(file, null));
}
