import { Command, CommanderError } from "commander";
import { version } from "../../../package.json";
import { codeOf, explain } from "../../base/errors.ts";
import { UsageError } from "./command.ts";
import { addCaptureCommands } from "./commands/capture.ts";
import { addDoctorCommand } from "./commands/doctor.ts";
import { addHookCommand } from "./commands/hook.ts";
import { addImportCommand } from "./commands/import.ts";
import { addLintCommand } from "./commands/lint.ts";
import { addLogCommands } from "./commands/log.ts";
import { addNoteCommand } from "./commands/note.ts";
import { addRecallCommands } from "./commands/recall.ts";
import { addSetupCommands } from "./commands/setup.ts";
import { addShareCommand } from "./commands/share.ts";
import { addStatusCommand } from "./commands/status.ts";
import { addMoveCommand } from "./commands/upkeep.ts";
import { addViewCommand } from "./commands/view.ts";
import { addWhyCommand } from "./commands/why.ts";
import { addWikiCommands } from "./commands/wiki.ts";
import { groupByJob } from "./help.ts";
import { warn } from "./output.ts";

const WRONG_USAGE = 2;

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
