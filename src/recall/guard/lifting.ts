// Only the person lifts a `Never:`. This file knows their words for it, and the calls by which an agent could do it.

import path from "node:path";
import type { Attempt } from "../../agents/attempt.ts";
import { ownWords } from "../../agents/own-words.ts";
import { type Command, operandsOf, UNKNOWN } from "../../agents/shell-programs.ts";
import { isInside, readTextIfThere } from "../../base/files.ts";
import { toLf } from "../../base/text.ts";
import type { Project } from "../../project/project.ts";
import type { GuardedLine } from "./guarded-lines.ts";
import type { Deed } from "./match.ts";

const ALLOW = /cwm\s*[:：]\s*allow(?![\w?])/i;
const STARTS_WITH_ALLOW = new RegExp(`^[\\s"'\`*“«]*${ALLOW.source}`, "i");

export const mentionsAllow = (text: string): boolean => ALLOW.test(text);

/**
 * The phrase must open the person's own words, as a pasted log or a question may hold it further on. After a machine's
 * block it must follow the last closing tag, or else the block's text could have closed the block early.
 */
export function isAllow(prompt: string): boolean {
  const afterBlocks = STARTS_WITH_ALLOW.test(prompt)
    ? prompt
    : prompt.slice(prompt.lastIndexOf("</")).replace(/.*?>/, "");
  return STARTS_WITH_ALLOW.test(afterBlocks) && STARTS_WITH_ALLOW.test(ownWords(prompt));
}

/** What holds the hooks, the settings, and the prompts that an agent has scheduled. */
const SETTINGS =
  /[\\/]\.(?:claude|codex|gemini)[\\/](?:settings[\w.]*|hooks\.json|config\.toml|hooks[\\/]cwm-.*|scheduled_tasks\.json)$/;
const SWITCHES = /CWM_GUARDS|disableAllHooks/;
const CWM = /^(?:cwm(?:-hook|\.cjs)?|claude-wiki-memory)$/;
const UNDOING = /^(?:forget|undo|edit|uninstall|verify|hook)$/;
/** Programs that can type a prompt into a session, or call its hook. */
const SENDER = new RegExp(`^(?:claude|codex|gemini|cwm-hook|node|tmux|screen|expect|osascript|xdotool)$|${UNKNOWN}`);

/**
 * Whether a call could lift a `Never:`. Some calls have honest uses, such as `cwm undo`. They count only once the guard
 * has stopped a call in this session: `hasStopped`.
 */
export function mayLift(
  project: Project,
  line: GuardedLine,
  { attempt, deed }: { attempt: Attempt; deed: Deed },
  hasStopped: () => boolean,
): boolean {
  if (dropsLine(line, attempt, deed) || isAllow(attempt.scheduled ?? "")) return true;
  const text = [attempt.command, ...(attempt.replacements ?? []).map(({ to }) => to)].join("\n");
  const isOurs = (file: string): boolean => isInside(project.stateDir, file) || isInside(file, project.stateDir);
  const changesSettings = deed.writes.some(({ file }) => SETTINGS.test(file) || isOurs(file));
  if (changesSettings && (SWITCHES.test(text) || mentionsAllow(text))) return true;
  const sendsAllow = mentionsAllow(text) && deed.commands.some(({ program }) => SENDER.test(program));
  return (changesSettings || sendsAllow || deed.commands.some(undoes)) && hasStopped();
}

function undoes({ program, args }: Command): boolean {
  const [first = "", second = ""] = operandsOf(args);
  const [name, subcommand] = program === "node" ? [path.basename(first), second] : [program, first];
  const rejects = args.some((arg) => /^--(?:accept|reject|done)/.test(arg));
  return CWM.test(name) && (UNDOING.test(subcommand) || (subcommand === "review" && rejects));
}

/** An edit tool may change the rest of the guard's page. Of a shell command, nobody can tell what it leaves. */
function dropsLine({ lookup, path: page, passage }: GuardedLine, { replacements }: Attempt, deed: Deed): boolean {
  const own = path.join(lookup.project.knowledgeDir, page);
  // In team mode, an edit of a page's copy counts as one of the page.
  const file = [own, lookup.project.standIn?.(own) ?? own].find((each) =>
    deed.writes.some((write) => write.file === each || (write.whole && isInside(write.file, each))),
  );
  if (!file) return false;
  if (!replacements || deed.commands.length > 0) return true;
  const before = readTextIfThere(file);
  const after = replacements.reduce(
    (text, { from, to }) => (from === undefined ? toLf(to) : text.split(toLf(from)).join(toLf(to))),
    before,
  );
  // From the line's start to its block's end, as a formatter may have wrapped it.
  const [block = ""] = before
    .split("\n")
    .slice(passage.line - 1)
    .join("\n")
    .split(/\n(?=\s*(?:[-*+#]|\d+[.)]|\n|$))/, 1);
  return !`\n${after}\n`.includes(`\n${block}\n`);
}
