import { Command, CommanderError } from "commander";
import { version } from "../package.json";
import { codeOf, explain } from "./base/errors.ts";
import { UsageError } from "./commands/command.ts";
import { addWikiCommands } from "./commands/compile.ts";
import { addDoctorCommand } from "./commands/doctor/command.ts";
import { addCaptureCommands } from "./commands/flush.ts";
import { addHookCommand } from "./commands/hook.ts";
import { addImportCommand } from "./commands/import/command.ts";
import { addLintCommand } from "./commands/lint/command.ts";
import { addLogCommands } from "./commands/log.ts";
import { addMoveCommand } from "./commands/mv/command.ts";
import { addNoteCommand } from "./commands/note.ts";
import { warn } from "./commands/output.ts";
import { addRecallCommands } from "./commands/recall.ts";
import { addSetupCommands } from "./commands/setup/command.ts";
import { addShareCommand } from "./commands/share.ts";
import { addStatusCommand } from "./commands/status.ts";
import { addViewCommand } from "./commands/view/command.ts";
import { addWhyCommand } from "./commands/why/command.ts";

const WRONG_USAGE = 2;

const GROUPS = {
  "Every day:": ["search", "note", "log", "status", "share"],
  "Look things up:": ["why", "query", "recall", "view", "memory"],
  "Learn:": ["import", "flush", "compile", "done"],
  "Have the last word:": ["review", "undo", "forget"],
  "Keep it true and tidy:": ["lint", "verify", "mv"],
  "Set up:": ["init", "doctor", "uninstall", "hook"],
};

/** Lists the commands in `--help` by job, in the order above. */
function groupByJob(program: Command): void {
  const order = Object.values(GROUPS).flat();
  for (const [heading, names] of Object.entries(GROUPS)) {
    for (const command of program.commands) if (names.includes(command.name())) command.helpGroup(heading);
  }
  (program.commands as Command[]).sort((a, b) => order.indexOf(a.name()) - order.indexOf(b.name()));
  program.commandsGroup("Set up:").helpCommand(true);
}

const program = new Command("cwm")
  .description("Memory for Claude Code that looks like a folder of Markdown.")
  .version(version)
  .showHelpAfterError("Add --help to see the usage and examples.")
  .addHelpText("after", "\nExamples:\n  cwm init\n  cwm search webhook retries\n  cwm compile --pending && cwm review")
  .exitOverride();

addSetupCommands(program);
addStatusCommand(program);
addRecallCommands(program);
addCaptureCommands(program);
addImportCommand(program);
addNoteCommand(program);
addHookCommand(program);
addWikiCommands(program);
addShareCommand(program);
addLogCommands(program);
addDoctorCommand(program);
addViewCommand(program);
addWhyCommand(program);
addLintCommand(program);
addMoveCommand(program);
groupByJob(program);

// A reader such as `head` may leave before the output ends.
process.stdout.on("error", (error) => {
  if (codeOf(error) !== "EPIPE") throw error;
});

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : WRONG_USAGE;
  } else {
    warn(explain(error));
    process.exitCode = error instanceof UsageError ? WRONG_USAGE : 1;
  }
});
