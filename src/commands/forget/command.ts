// Retracts an entry, or one note of it, for good: in the logs, the articles, the drafts and the state.

import { type Change, isRealChange } from "../../base/changes.ts";
import { removeFile } from "../../base/files.ts";
import { clip, oneLine, toLf } from "../../base/text.ts";
import { changesToRedraft, type Draft, readDrafts } from "../../history/drafts.ts";
import { record } from "../../history/perform.ts";
import { type BlockPlace, planRemoval, planRetraction } from "../../history/retract.ts";
import { withWorkTreeStore } from "../../history/work-tree-store.ts";
import { isOnDefault } from "../../learn/compile/branch-labels.ts";
import { transact } from "../../project/journal.ts";
import { entriesIn, readEntries, replacingKey, saveVerdicts } from "../../project/logs.ts";
import { listArticles, listLogs, readIndex, readLogs, readPages } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { clearCaches, viewPath } from "../../project/state.ts";
import { removeCopies } from "../../team/view.ts";
import { displayPath, type Page } from "../../wiki/layout.ts";
import type { Entry } from "../../wiki/log.ts";
import { type Call, currentProject, type Result } from "../command.ts";
import type { Line } from "../output.ts";
import { createEraser, type Eraser, eraseChange } from "./eraser.ts";
import { findForgetting, findTarget, readQueue } from "./target.ts";
import { changesToPurge, findCiting, findInQueue, findUnread } from "./traces.ts";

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
    project.store.name === "branch" &&
      "If the team has it, their copies and your checkout keep it until you run cwm share and that is merged.",
  ];
  return { value: { id: name, changed, removed, stillCited }, lines };
}

/** Forget reads pages that every other command skips, since the words must go from those too. */
const MAX_BYTES = 50_000_000;

export function forget(project: Project, given: string) {
  const holds = (place: Project): Entry[] =>
    readEntries(place).entries.filter(({ id }) => given.toLowerCase().includes(id));
  // In team mode an entry may be in the work tree too, or there alone, as after `cwm share --here`.
  const checkout = withWorkTreeStore(project);
  const inCheckout =
    project.store.name === "branch" ? holds(checkout).filter((entry) => !isOnDefault(checkout, entry)) : [];
  const holder = inCheckout.length > 0 && holds(project).length === 0 ? checkout : project;
  const forgotten = transact(holder, () => planForget(holder, given));
  if (inCheckout.length > 0) transact(checkout, () => planRetraction(checkout));
  removeFile(viewPath(project));
  clearCaches(project);
  removeCopies(project.root);
  return forgotten;
}

/**
 * `removedLines` and `keptLines` are blocks of articles and drafts, and `putBack` those that the removed ones had
 * replaced. `unreached` is where the words may still stand.
 */
function planForget(project: Project, given: string) {
  const logs = readLogs(project, listLogs(project, "archived"), MAX_BYTES);
  const queue = readQueue(project);
  const target = findTarget(project, given, entriesIn(project, logs.pages), queue);
  const { id, note } = target;
  const wiki = readPages(project, project.knowledgeDir, listArticles(project), MAX_BYTES);
  const drafts = readDrafts(project);
  const asPage = ({ draftFile, after }: Draft): Page => ({
    path: "",
    file: draftFile,
    text: toLf(after),
    exact: after,
  });
  const draftPages = drafts?.drafts.map(asPage) ?? [];
  const pages = [...wiki.pages, ...draftPages];

  const drafted = [...(drafts?.marks ?? [])].flatMap(([key, { written = [] }]) => (key.startsWith(id) ? written : []));
  const forgetting = findForgetting(project, target, pages, drafted);
  const { retractions, prints, wasCompiled } = forgetting;
  const eraser = createEraser(project, forgetting, pages);
  const erase = ({ file, exact }: Page): Change => ({
    file,
    before: exact ?? null,
    after: eraser.erase(file, exact ?? null),
  });
  const [inWiki, inDrafts] = [wiki.pages.map(erase).filter(isRealChange), draftPages.map(erase)];
  const { removed } = planRemoval(pages, retractions);
  const name = note === undefined ? id : `${id}#${note}`;
  const inLogs = logs.pages.filter(({ file }) => target.entries.some((entry) => entry.file === file));
  const index = readIndex(project);
  const putBacks = inWiki.map((change) => ({ ...change, before: eraser.remove(change.before) })).filter(isRealChange);
  const left = [...pagesAfter(pages, [...inWiki, ...inDrafts]), ...(index && "text" in index ? [index] : [])];
  const blocks = { [id]: [...prints], [replacingKey(id)]: eraser.replacing };
  return {
    name,
    articles: inWiki,
    removedLines: removed,
    putBack: findPutBack(removed, putBacks, eraser),
    keptLines: findCiting(target, left, retractions),
    unreached: [
      ...inLogs.filter(({ exact }) => exact === undefined).map(({ file }) => ({ file, reason: "it is not UTF-8" })),
      ...findUnread(project, target, [...wiki.skipped, ...logs.skipped]),
      ...findInQueue(project, target, queue),
    ],
    changes: [
      ...saveVerdicts(project, [name], wasCompiled ? blocks : {}),
      ...inLogs.map(erase),
      ...inWiki,
      ...changesToRedraft(project, (draft) => eraseChange(eraser, draft)),
      ...changesToPurge(project, target, eraser),
      // Where git brings the forgotten lines back, or the default branch has them, this puts the older ones back again.
      ...(putBacks.length > 0 ? record(project, { kind: "tidy", forgets: id, changes: putBacks }) : []),
    ],
  };
}

function findPutBack(removed: BlockPlace[], putBacks: Change[], eraser: Eraser): BlockPlace[] {
  const inChanged = removed.filter(({ file }) => putBacks.some((change) => change.file === file));
  return inChanged.map((place) => ({ ...place, text: eraser.olderLine(place.text) ?? "" })).filter(({ text }) => text);
}

function pagesAfter(pages: Page[], changes: Change[]): Page[] {
  return pages.map((page) => {
    const change = changes.find(({ file }) => file === page.file);
    return change ? { ...page, text: toLf(change.after ?? "") } : page;
  });
}
