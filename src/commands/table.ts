// Every command, as `--help` lists it. Each is loaded when it runs, so that none pays for another's libraries.
import { Argument, InvalidArgumentError, Option } from "commander";
import { HOSTS } from "../agents/table.ts";
import { DAY_MS } from "../base/time.ts";
import { HOOK_JOBS } from "../hooks/invocation.ts";
import { NOTE_KINDS } from "../wiki/notes.ts";
import { type Call, DEFAULT_HITS, type Result } from "./command.ts";
import { AGENTS_MD } from "./setup/agents-md.ts";

export type Declaration = {
  usage: string;
  /** The list of commands shows it up to the first semicolon. A command without one is not listed. */
  description?: string;
  examples?: string[];
  parameters?: (Option | Argument)[];
  /** False for what programs run, which has no `--json`. */
  printsResult?: boolean;
  /** It moves, rewords or uncovers lines, so the stale marks are made anew, lest the next session get none. */
  movesLines?: boolean;
  load: () => Promise<(call: Call<never>) => Result | undefined | Promise<Result | undefined>>;
};

export const COMMANDS: Record<string, Declaration[]> = {
  "Every day:": [
    {
      usage: "repeats [transcripts...]",
      description: "show the failures that keep coming back, and what mended each; no model call",
      examples: ["cwm repeats", "cwm repeats --since 30d", "cwm repeats ~/old-laptop/sessions"],
      parameters: [sinceOption("only since a date (2026-11-01) or for so many days (14d)")],
      load: async () => (await import("./repeats.ts")).run,
    },
    {
      usage: "search <words...>",
      description: "search the wiki, the logs and your auto-memory; - reads standard input",
      examples: [
        "cwm search webhook retries",
        "cwm search src/billing/retry.ts --limit 3",
        "cwm search -- --no-verify",
      ],
      parameters: [
        new Option("--limit <n>", "show at most this many files").argParser(parseLimit).default(DEFAULT_HITS),
        new Option("--or-list", "list the articles if nothing is found"),
      ],
      load: async () => (await import("./search.ts")).run,
    },
    {
      usage: "note <text...>",
      description: "add an entry by hand; - reads standard input",
      examples: [
        'cwm note "Refunds never retry: the bank counts each try as a new refund."',
        "cwm note --kind gotcha - < lesson.txt",
        "cwm note 'Release branches are shared.' --kind rule --never 'run git push -f, git push --force*'",
      ],
      parameters: [
        new Option("--kind <kind>", "what sort of note it is").choices(NOTE_KINDS).default("fact"),
        new Option("--before <guard>", "stop such a call once: 'run COMMAND' or 'edit PATTERN'").argParser(collect),
        new Option("--never <guard>", "stop such a call each time, until a person allows it").argParser(collect),
      ],
      load: async () => (await import("./note.ts")).run,
    },
    {
      usage: "log",
      description: "show what was learnt, newest first, and where each note went",
      examples: ["cwm log", "cwm log --since 7d", "cwm log --todos"],
      parameters: [
        sinceOption("only since a date (2026-11-01) or for so many days (14d)"),
        new Option("--todos", "only the open todos"),
      ],
      load: async () => (await import("./log.ts")).run,
    },
    {
      usage: "status",
      description: "show what waits and why, and what today has cost",
      examples: ["cwm status"],
      load: async () => (await import("./status.ts")).run,
    },
    {
      usage: "share",
      description: "in team mode, propose what you have learnt as one pull request",
      examples: ["cwm share --dry-run", "cwm share", "cwm share --here"],
      parameters: [
        new Option("--dry-run", "show what would be shared, and change nothing"),
        new Option("--here", "put the changes into the work tree instead, to go with your feature"),
      ],
      load: async () => (await import("./share.ts")).run,
    },
  ],
  "Look things up:": [
    {
      usage: "why <path>",
      description: "show what the wiki says about a source file, and its sources",
      examples: ["cwm why src/billing/retry.ts"],
      load: async () => (await import("./why.ts")).run,
    },
    {
      usage: "query <question...>",
      description: "answer a question from the wiki, with sources",
      examples: ['cwm query "Why do we stop after 3 retries?"'],
      load: async () => (await import("./query.ts")).run,
    },
    {
      usage: "recall",
      description: "show what an agent would be given, or stopped from doing",
      examples: [
        "cwm recall --file src/billing/retry.ts",
        'cwm recall --prompt "why do refunds run twice?"',
        "npm test 2>&1 | cwm recall --error -",
        'cwm recall --command "git push -f"',
      ],
      parameters: [
        new Option("--prompt <text>", "what the user types; - reads standard input"),
        new Option("--file <path>", "a file that the agent reads or edits"),
        new Option("--error <text>", "the output of a command that failed; - reads standard input"),
        new Option("--command <text>", "a shell command that a guard might stop; - reads standard input"),
        new Option("--edit <path>", "a file whose edit a guard might stop; - reads standard input"),
      ],
      load: async () => (await import("./recall.ts")).run,
    },
    {
      usage: "view",
      description: "write the wiki as one HTML file that works offline",
      examples: ["cwm view", "cwm view --out wiki.html"],
      parameters: [new Option("--out <file>", "where to write it; by default, outside the repository")],
      load: async () => (await import("./view/command.ts")).run,
    },
    {
      usage: "memory",
      description: "show your personal auto-memory, and the room left in it",
      examples: ["cwm memory"],
      load: async () => (await import("./memory.ts")).run,
    },
  ],
  "Learn:": [
    {
      usage: "import [files...]",
      description: "learn from past sessions, git's history or documents; by default, from sessions",
      examples: [
        "cwm import --dry-run",
        "cwm import --git --since 2026-01-01",
        "cwm import CONTRIBUTING.md docs/adr",
        "cwm import ~/old-laptop/session.jsonl",
      ],
      parameters: [
        new Option("--git", "take the reasons out of the history: reverts, and fixes that say why"),
        new Option("--all", "with --git: every such commit, and not only the 40 likeliest"),
        sinceOption("only sessions or commits since a date (2026-11-01) or of so many days (14d)"),
        new Option("--dry-run", "say what would be read and how many model calls it takes, and spend nothing"),
        new Option("--again", "also bring back entries that a checkout threw away").conflicts("git"),
      ],
      load: async () => (await import("./import/command.ts")).run,
    },
    {
      usage: "flush",
      description: "do the background worker's job now; for open sessions and parked work too",
      examples: ["cwm flush"],
      parameters: [
        new Option("--held", "also capture the sessions that are held because an opt-out could not be read"),
      ],
      load: async () => (await import("./flush.ts")).run,
    },
    {
      usage: "compile [ids...]",
      description: "work the logs' new entries into articles",
      examples: ["cwm compile", "cwm compile --pending", "cwm compile --dry-run --file daily/2026-12-25.md"],
      parameters: [
        new Option("--pending", "write drafts for cwm review, and leave the articles as they are"),
        new Option("--dry-run", "ask the model and show the diff, but write nothing"),
        new Option("--file <log>", "only this log's entries"),
        new Option("--mark-done", "mark the entries as skipped, with no model call").conflicts("pending"),
        new Option("--again", "restore lines that a reset or checkout took, or those of the given entries").conflicts([
          "pending",
          "markDone",
          "file",
        ]),
      ],
      load: async () => (await import("./compile.ts")).run,
    },
    {
      usage: "done <id>",
      description: "close a todo",
      examples: ["cwm done a1b2c3d4#2"],
      load: async () => (await import("./log.ts")).runDone,
    },
    {
      usage: "worker <root> [state]",
      printsResult: false,
      load: async () => (await import("./flush.ts")).runInBackground,
    },
  ],
  "Have the last word:": [
    {
      usage: "review [notes...]",
      description: "go through the drafts, or settle them; all, or the notes that you name",
      examples: ["cwm review", "cwm review --accept", "cwm review --reject a1b2c3d4#2"],
      parameters: [
        new Option("--accept", "write the drafts, with any edits of yours, into the wiki").conflicts([
          "reject",
          "done",
        ]),
        new Option("--reject", "discard the drafts; their entries are never compiled again").conflicts("done"),
        new Option("--done", "discard the drafts, because you have merged them by hand"),
      ],
      movesLines: true,
      load: async () => (await import("./review/command.ts")).run,
    },
    {
      usage: "edit <article>",
      description: "open an article in your editor, and record the result",
      examples: ["cwm edit concepts/billing"],
      movesLines: true,
      load: async () => (await import("./edit.ts")).run,
    },
    {
      usage: "undo",
      description: "revert the last compile, mv or fix; its entries are not compiled again",
      examples: ["cwm undo"],
      movesLines: true,
      load: async () => (await import("./undo.ts")).run,
    },
    {
      usage: "forget <id>",
      description: "retract an entry, or one note of it, for good; the lines drawn from it alone go too",
      examples: ["cwm forget a1b2c3d4", "cwm forget a1b2c3d4#2"],
      movesLines: true,
      load: async () => (await import("./forget/command.ts")).run,
    },
  ],
  "Keep it true and tidy:": [
    {
      usage: "lint",
      description: "check the wiki's health; exits with 1 on errors",
      examples: [
        "cwm lint",
        "cwm lint --structural-only --all",
        "cwm lint --since origin/main",
        "cwm lint --fix --dry-run",
      ],
      parameters: [
        new Option("--structural-only", "make no model call: leave out the search for contradictions"),
        new Option("--since <ref>", "only what has changed since a git ref, as for a pull request; no model call"),
        new Option("--all", "one line for each finding, none grouped or cut"),
        new Option("--fix", "first mend what has one right answer, such as a link to a renamed file; no model call"),
        new Option("--dry-run", "with --fix: say what would be mended, and write nothing"),
      ],
      load: async () => (await import("./lint/command.ts")).run,
    },
    {
      usage: "verify [article...]",
      description: "have the model check lines against the code; corrections become drafts",
      examples: [
        "cwm verify --dry-run",
        "cwm verify concepts/billing.md && cwm review",
        "cwm verify --since origin/main",
      ],
      parameters: [
        new Option("--since <ref>", "only the lines whose files or names have changed since a git ref"),
        new Option("--dry-run", "say what would be checked and what it would cost, with no model call"),
      ],
      load: async () => (await import("./verify/command.ts")).run,
    },
    {
      usage: "mv <from> <to>",
      description: "move, merge or split an article; every link follows",
      examples: [
        "cwm mv concepts/retries.md billing/retries.md",
        "cwm mv concepts/retry-limits.md concepts/retries.md --merge",
        "cwm mv 'concepts/billing.md#Refunds' concepts/refunds.md --dry-run",
      ],
      parameters: [
        new Option("--merge", "join it into <to>, which exists"),
        new Option("--dry-run", "show the diff, but write nothing"),
      ],
      movesLines: true,
      load: async () => (await import("./mv/command.ts")).run,
    },
  ],
  "Set up:": [
    {
      usage: "init [dir]",
      description: "install or update cwm, and set a project up",
      examples: ["cwm init", "cwm init ~/code/shop --local", "cwm init --team --agent claude --agent codex"],
      parameters: [
        agentOption("the agent to set up"),
        new Option("--local", "for you alone: leave the shared settings as they are"),
        new Option("--team", "keep the wiki's changes on a branch of their own, to be shared in a pull request"),
      ],
      load: async () => (await import("./setup/command.ts")).runInit,
    },
    {
      usage: "doctor",
      description: "check the install end to end; exits with 1 on a fault",
      examples: ["cwm doctor"],
      load: async () => (await import("./doctor/command.ts")).run,
    },
    {
      usage: "uninstall [dir]",
      description: "take the hooks out of a project; the wiki, logs and state stay",
      examples: ["cwm uninstall", "cwm uninstall --agent gemini", "cwm uninstall --all"],
      parameters: [
        agentOption("only this agent's hooks").conflicts("all"),
        new Option("--all", "also remove the engine, launchers and everyday commands, which all your projects share"),
      ],
      load: async () => (await import("./setup/command.ts")).runUninstall,
    },
    {
      usage: "hook",
      description: "run one of the hooks; the agent's payload goes on standard input",
      examples: ["echo '{}' | cwm hook session-start"],
      parameters: [
        new Argument("<event>").choices(HOOK_JOBS),
        new Option("--agent <name>", "whose payload it is").choices(HOSTS.map(({ name }) => name)),
        new Option("--part <n>", "with start-part: which part of the start text"),
      ],
      printsResult: false,
      load: async () => (await import("./hook.ts")).run,
    },
  ],
};

function agentOption(description: string): Option {
  const names = [...HOSTS.map(({ name }) => name), AGENTS_MD];
  return new Option("--agent <name>", `${description}: ${names.join(", ")}; may be repeated`).argParser(
    (given: string, earlier: string[] = []) => {
      const asked = given.toLowerCase().split(",");
      if (asked.every((name) => names.includes(name))) return [...earlier, ...asked];
      throw new InvalidArgumentError(`Give one of ${names.join(", ")}.`);
    },
  );
}

function sinceOption(description: string): Option {
  return new Option("--since <date>", description).argParser(parseSince);
}

/** In epoch milliseconds. */
function parseSince(text: string): number {
  if (/^\d+d$/.test(text)) return Date.now() - Number.parseInt(text, 10) * DAY_MS;
  const [year = 0, month = 0, day = 0] = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$/.exec(text)?.slice(1).map(Number) ?? [];
  const date = new Date(year, month - 1, day);
  if (date.getMonth() === month - 1 && date.getDate() === day) return date.getTime();
  throw new InvalidArgumentError("Give a date with the year first, like 2026-11-01, or a number of days, like 14d.");
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function parseLimit(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number of 1 or more.");
}
