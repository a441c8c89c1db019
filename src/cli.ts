// The entry of the command line. No code below it knows the process's arguments, folder, environment or streams.
import { Command, CommanderError } from "commander";
import { version } from "../package.json";
import { ownEnvironment } from "./agents/gemini/environment.ts";
import { codeOf, explain } from "./base/errors.ts";
import type { Env } from "./base/process.ts";
import { projectAnew, type Terminal, UsageError } from "./commands/command.ts";
import { createOutput, type Stream } from "./commands/output.ts";
import { COMMANDS, type Declaration } from "./commands/table.ts";

export type Context = {
  args: string[];
  cwd: string;
  env: Env;
  /** Opened only by a command that reads it. */
  stdin: () => AsyncIterable<Uint8Array>;
  terminal?: () => Terminal | undefined;
  stdout: Stream;
  stderr: Stream;
};
type Act = (declaration: Declaration, args: string[], flags: { json?: boolean }) => Promise<void>;

const FAILED = 1;
const WRONG_USAGE = 2;
const EXAMPLES = ["cwm init", "cwm repeats", "cwm search webhook retries", "cwm note --help"];

/** Runs one command line, and gives its exit code. */
export async function run(context: Context): Promise<number> {
  const { cwd, stdin, terminal } = context;
  const env = ownEnvironment(context.env, cwd);
  const { print, warn, progress } = createOutput(context);
  let exitCode = 0;
  const act: Act = async ({ load, movesLines }, args, flags) => {
    const command = await load();
    const call = { args, flags: flags as never, cwd, env, stdin, terminal, print, warn, progress };
    const result = await command(call);
    if (result) print(flags.json ? [JSON.stringify(result.value, null, 2)] : result.lines);
    if (result?.failed) exitCode = FAILED;
    if (movesLines) (await import("./code/checks.ts")).refreshStaleMarks(projectAnew(call));
  };
  try {
    await createParser(context, act).parseAsync(context.args, { from: "user" });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : WRONG_USAGE;
    warn(explain(error));
    return error instanceof UsageError ? WRONG_USAGE : FAILED;
  }
}

function createParser({ stdout, stderr }: Context, act: Act): Command {
  const program = new Command("cwm")
    .description("Memory for Claude Code that looks like a folder of Markdown.")
    .version(version)
    .showHelpAfterError("Add --help to see the usage and examples.")
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .addHelpText("after", showExamples(EXAMPLES))
    .configureOutput({ writeOut: (text) => stdout.write(text), writeErr: (text) => stderr.write(text) })
    .exitOverride();
  for (const [heading, declarations] of Object.entries(COMMANDS)) {
    program.commandsGroup(heading);
    for (const declaration of declarations) {
      const { usage, description, examples = [], parameters = [], printsResult = true } = declaration;
      const command = program.command(usage, { hidden: !description }).description(description ?? "");
      command.summary(description?.split(";")[0] ?? "");
      if (printsResult) command.option("--json", "print the result as JSON");
      for (const each of parameters) "flags" in each ? command.addOption(each) : command.addArgument(each);
      command.addHelpText("after", showExamples(examples));
      command.action(() => act(declaration, command.args, command.opts()));
    }
  }
  return program.helpCommand(true);
}

function showExamples(examples: string[]): string {
  return ["\nExamples:", ...examples].join("\n  ");
}

if (require.main === module) {
  const { argv, env, stdout, stderr } = process;
  // A reader such as `head` may leave before the output ends.
  stdout.on("error", (error) => {
    if (codeOf(error) !== "EPIPE") throw error;
  });
  const terminal = (): Terminal | undefined =>
    stdout.isTTY && process.stdin.isTTY ? { input: process.stdin, output: stdout } : undefined;
  run({ args: argv.slice(2), cwd: process.cwd(), env, stdin: () => process.stdin, terminal, stdout, stderr }).then(
    (code) => {
      process.exitCode = code;
    },
  );
}
