// Tries a plan in memory. The result is either faults for the model to mend, or changes that are safe to write.

import path from "node:path";
import { type Change, isRealChange } from "../../base/changes.ts";
import { UserError } from "../../base/errors.ts";
import { oneLine } from "../../base/text.ts";
import { resolverFor } from "../../project/graph.ts";
import type { WikiFiles } from "../../project/pages.ts";
import { WORD } from "../../text/words.ts";
import { type Block, parseArticle, statementsOf } from "../../wiki/article.ts";
import { curatedTexts } from "../../wiki/article-edit.ts";
import { wordingOf } from "../../wiki/fingerprint.ts";
import { guardsOf, lackedBy } from "../../wiki/guards.ts";
import type { Page } from "../../wiki/layout.ts";
import { EditFault, HEDGES } from "../../wiki/line-edits.ts";
import { isImported } from "../../wiki/log.ts";
import type { Written } from "../../wiki/log-comments.ts";
import { detailsOf } from "../../wiki/notes.ts";
import { isCompiled, type Provenance, printsAdded } from "../../wiki/provenance.ts";
import { editTriggers, printOfTrigger, triggersOf } from "../../wiki/triggers.ts";
import type { StaleReason } from "../code-checks.ts";
import { applyEdit, type Editing, findTargets, isCrossLink, type Target } from "./edit.ts";
import { type Effect, effectOf, findFault, findGuardHold, findHold, unplacedGuards } from "./judge.ts";
import type { BatchNote, Edit } from "./plan.ts";

/**
 * `pages` are the articles as the model saw them. `provenance` and `stale` cover the edited ones. `instructions` is
 * what every session reads anyway, such as CLAUDE.md.
 */
export type Workspace = {
  wiki: WikiFiles;
  pages: Page[];
  provenance: Map<string, Provenance>;
  stale?: StaleReason[];
  instructions?: string;
  dateByHand?: (file: string, block: Block) => string;
};
export type Checked = {
  /** The plan's edits. An `add` of what is there already has become a `skip`. */
  edits: Edit[];
  changes: Change[];
  effects: Effect[];
  /** What the edits wrote. Here the notes have their numbers in the batch. */
  written: Written[];
  faults: string[];
  /** Paths outside the articles. */
  refused: string[];
  /** Why the plan must wait as a draft, though nobody asked for one. */
  hold?: string;
};
type Context = Workspace & Editing & { targets: Target[] };

const REPEAT = "It is written down already, word for word.";
const IMPORTED = "What was imported from history or documents waits for your review.";

/** Throws a UserError where an article is in a state that only a person can mend. */
export function checkPlan(workspace: Workspace, notes: BatchNote[], edits: Edit[]): Checked {
  const { wiki, pages, provenance } = workspace;
  const { targets, refused } = findTargets(wiki, pages, edits);
  const files = [...pages, ...targets.map(({ change }) => change)].map(({ file }) => file);
  const wasCompiled = (block: Block): boolean => isCompiled(block, (id) => provenance.get(id));
  const checked: Checked = { edits: [...edits], changes: [], effects: [], written: [], faults: [], refused };
  const { effects, faults } = checked;
  const isPlaced = (note: BatchNote): boolean =>
    effects.some((each) => each.now.length > 0 && each.notes.includes(note));
  const context = { ...workspace, notes, targets, isPlaced, wasCompiled, resolve: resolverFor(wiki, files) };
  faults.push(
    ...numberFaults(notes, edits),
    ...refused.map((given) => `${given} is not the path of an article. Use one like concepts/name.md.`),
  );
  for (const target of targets) {
    try {
      tryEdit(context, target, checked);
    } catch (error) {
      if (error instanceof UserError) throw new UserError(`${target.change.file} cannot be edited: ${error.message}.`);
      if (!(error instanceof EditFault)) throw error;
      faults.push(`${target.edit.op} ${target.path}: ${error.message}.`);
    }
  }
  const changes = [...new Set(targets.map(({ change }) => change))].filter(isRealChange);
  if (faults.length === 0) {
    faults.push(...changes.flatMap(resultFaults), ...idleRenames(edits, effects));
    faults.push(...unplacedGuards(notes, effects, pages));
  }
  const usesImport = effects.some((effect) => effect.notes.some(({ entry }) => isImported(entry)));
  const hold = usesImport ? IMPORTED : (findGuardHold(effects) ?? findHold(effects, wasCompiled));
  return { ...checked, changes, hold };
}

/** Makes the edit in its change, and records it in `checked`. */
function tryEdit(context: Context, { edit, change }: Target, checked: Checked): void {
  const cited = notesNamedBy([edit]).flatMap((n) => context.notes[n - 1] ?? []);
  const after = applyEdit(context, change, edit, cited);
  const effect = effectOf(edit, cited, change.after ?? "", after);
  effect.staleness = stalenessOf(context, change.file, effect.old);
  effect.editedOn = () => effect.old.map((block) => context.dateByHand?.(change.file, block) ?? "");
  const fault = "notes" in edit && cited.length === 0 ? uncitedFault(context, change, effect) : findFault(effect);
  if (fault) throw new EditFault(fault);
  if (edit.op === "add" && isRepeat(context, effect)) {
    checked.edits[checked.edits.indexOf(edit)] = { op: "skip", notes: edit.notes, reason: REPEAT };
    return;
  }
  // A title and summary come from all the notes that go into their article.
  const from =
    "notes" in edit ? [edit] : context.targets.flatMap((other) => (other.change === change ? other.edit : []));
  const notes = notesNamedBy(from);
  const triggers = notes.length > 0 ? newTriggers(edit, after) : [];
  checked.written.push(
    ...printsAdded(change.after, after).map((print) => ({ print, notes })),
    // A trigger may tell of any one of its notes, so it goes when any is forgotten.
    ...triggers.flatMap((phrase) => notes.map((n) => ({ print: printOfTrigger(phrase), notes: [n] }))),
  );
  checked.effects.push(effect);
  change.after = editTriggers(after, [], triggers);
}

/** With no note, a plan may only link to an article, and doubt or retire a line that is stale. */
function uncitedFault(context: Context, { file }: Change, effect: Effect): string | undefined {
  const { edit, fresh } = effect;
  if (edit.op === "add" && isCrossLink(fresh, (link) => textAt(context, context.resolve(file, link)))) return undefined;
  if ((edit.op === "doubt" || edit.op === "retire") && effect.staleness) return findFault(effect);
  return "name the notes that this comes from. Only a bare link to another article, or a stale line, needs none";
}

/** Earlier edits may have moved the lines, so they are found by their text. */
function stalenessOf({ stale = [], pages }: Context, file: string, blocks: Block[]): string {
  const lines = pages.find((page) => page.file === file)?.text.split("\n") ?? [];
  const holds = (text: string | undefined): boolean => blocks.some((block) => text && block.text.includes(text));
  return stale.flatMap((each) => (each.file === file && holds(lines[each.line - 1]) ? each.reason : [])).join("\n");
}

/** An article's text as the plan has left it so far. */
function textAt({ targets, pages }: Context, file: string | undefined): string {
  const change = targets.find((target) => target.change.file === file)?.change;
  return change?.after ?? pages.find((page) => page.file === file)?.text ?? "";
}

/** A line may go into two articles at once, but not into the wiki a second time. */
function isRepeat({ pages, targets, instructions = "" }: Context, { article, fresh, notes }: Effect): boolean {
  const edited = new Set(targets.flatMap(({ edit, change }) => (edit.op === "add" ? [] : change.file)));
  const others = notes.length > 0 ? pages.filter(({ file }) => !edited.has(file)).map(({ text }) => text) : [];
  const twins = fresh.map((line) => ({ line, twin: findTwin([article, ...others, instructions], line) }));
  if (twins.some(({ line, twin }) => twin && twin.sources.length > 0 && isFirmer(line, twin))) {
    throw new EditFault("the wiki has that line, with another label. Replace the line");
  }
  const repeats = twins.filter(({ line, twin }) => twin && line.kind === "paragraph" && !addsGuard(line, twin));
  if (repeats.length === 0 || repeats.length === twins.length) return repeats.length > 0;
  throw new EditFault(`the wiki already says "${repeats[0]?.line.words}". Leave that out`);
}

function notesNamedBy(edits: Edit[]): number[] {
  return [...new Set(edits.flatMap((edit) => ("notes" in edit ? edit.notes : [])))];
}

function idleRenames(edits: Edit[], effects: Effect[]): string[] {
  const isIdle = (edit: Edit): boolean => !effects.some((effect) => effect.edit === edit && effect.fresh.length > 0);
  return edits.flatMap((edit) =>
    edit.op === "rename" && isIdle(edit) ? `rename: no line that may be edited has \`${edit.from}\`. Skip or add.` : [],
  );
}

function numberFaults(notes: BatchNote[], edits: Edit[]): string[] {
  const named = notesNamedBy(edits);
  return [
    ...named.filter((n) => !notes[n - 1]).map((n) => `There is no note ${n}.`),
    ...notes.flatMap((_, index) => (named.includes(index + 1) ? [] : `Note ${index + 1} is neither used nor skipped.`)),
  ];
}

function resultFaults({ file, before, after }: Change): string[] {
  const [old, now] = [parseArticle(before ?? ""), parseArticle(after ?? "")];
  if (curatedTexts(old).join("\n") !== curatedTexts(now).join("\n")) {
    return [`${path.basename(file)}: the edits would change or hide a curated block.`];
  }
  const empty = before === null && now.blocks.every(({ kind }) => kind === "heading");
  return empty ? [`${path.basename(file)}: the new article is left empty. Add to it, or do not create it.`] : [];
}

const MAX_TRIGGERS = 12;

/** A few words, with no link, markup or control character. */
const TRIGGER = /^[^\p{C}<>[\]]{2,100}$/u;

/** Those of an edit's triggers that the article lacks and has room for. An unfit one is dropped: it is worth no call. */
function newTriggers(edit: Edit, article: string): string[] {
  const given = ("triggers" in edit && edit.triggers) || [];
  const present = triggersOf(article);
  const keyOf = (phrase: string): string => phrase.toLowerCase();
  const fit = given.map((phrase) => oneLine(phrase.replaceAll("`", ""))).filter((phrase) => TRIGGER.test(phrase));
  const fresh = fit.filter((phrase, at) => ![...present, ...fit.slice(0, at)].map(keyOf).includes(keyOf(phrase)));
  return fresh.slice(0, Math.max(0, MAX_TRIGGERS - present.length));
}

// Whether the wiki already has a line, word for word.

/** A text is parsed only if it has each of the line's words but the first, whose case may differ. */
function findTwin(texts: string[], line: Block): Block | undefined {
  const words = detailsOf(line.words).claim.match(WORD)?.slice(1) ?? [];
  const key = keyOf(line);
  return texts
    .filter((text) => words.every((word) => text.includes(word)))
    .flatMap((text) => statementsOf(parseArticle(text)))
    .find((other) => keyOf(other) === key);
}

function keyOf({ words }: Block): string {
  const wording = wordingOf(detailsOf(words).claim).replace(/\.$/, "");
  return wording.charAt(0).toLowerCase() + wording.slice(1);
}

/** Whether the line would take a hedge off its twin, or make it a rule. */
function isFirmer({ labels }: Block, twin: Block): boolean {
  const isHedged = (given: Block["labels"]): boolean => HEDGES.some((name) => name in given);
  return (isHedged(twin.labels) && !isHedged(labels)) || ("rule" in labels && !("rule" in twin.labels));
}

function addsGuard(line: Block, twin: Block): boolean {
  return lackedBy(guardsOf(twin.words), guardsOf(line.words)).length > 0;
}
