import fs from "node:fs";
import path from "node:path";
import { findProgram } from "../../src/base/process.ts";
import { REPO } from "./paths.ts";
import { run } from "./world.ts";

/** The settings file that release 0.1.0 wrote. */
export const RELEASED_SETTINGS = fs.readFileSync(path.join(REPO, "test/support/released-settings.json"), "utf8");

export const POWERSHELL = process.env.TEST_POWERSHELL || findProgram("pwsh", process.env);
export const OFFLINE = { POWERSHELL_TELEMETRY_OPTOUT: "1", POWERSHELL_UPDATECHECK: "Off" };

/** The options with which cwm takes this system for Windows. */
export const AS_WINDOWS = { env: { NODE_OPTIONS: `--require ${path.join(REPO, "test/support/as-windows.cjs")}` } };

export function addPowerShell(world, name = "pwsh") {
  fs.writeFileSync(path.join(world.env.PATH, name), `#!/bin/sh\nexec '${POWERSHELL}' "$@"\n`, { mode: 0o755 });
}

export const commandsOf = (text, event) =>
  (JSON.parse(text).hooks[event] ?? []).flatMap(({ hooks }) => hooks.map(({ command }) => command));

/** Runs all of an event's hooks at once, as an agent would. Options: `file`, `cwd`, `env`. */
export function runHooks(world, event, payload = {}, { file = ".claude/settings.local.json", ...options } = {}) {
  const cwd = options.cwd ?? world.root;
  const env = { ...world.env, CLAUDE_PROJECT_DIR: cwd, ...options.env };
  const input = JSON.stringify({ hook_event_name: event, session_id: "s1", cwd, ...payload });
  return Promise.all(commandsOf(world.read(file), event).map((text) => run("sh", ["-c", text], { cwd, env, input })));
}

/** Articles that hold `count` sentences of about 110 characters, and the mark in each sentence. */
export function sentenceWiki(
  count,
  filler = "holds for every order that the shop takes, whatever the basket holds and whoever pays",
) {
  const marks = Array.from({ length: count }, (_, index) => `R${index}X`);
  const files = { "knowledge/index.md": "# Shop\n\nINDEX-MARK\n" };
  marks.forEach((mark, index) => {
    const topic = Math.floor(index / 10);
    const name = `knowledge/concepts/topic-${topic}.md`;
    files[name] = `${files[name] ?? `# Topic ${topic}\n\n`}- Rule ${mark} ${filler}.\n`;
  });
  return { files, marks };
}

/** A wiki too large to load, with a line for each kind of moment. With a small room, the start text gives none of them. */
export function largeWiki() {
  const filler = "- Orders are taken and paid for in the usual way, and nothing about that is special.\n".repeat(150);
  const article = (title, line) => `# ${title}\n\n${filler}\n## Traps\n\n- ${line}\n`;
  return {
    ...sentenceWiki(400).files,
    "src/refund.ts": "export const refund = 1;\n",
    "src/ledger.ts": "export const ledger = 1;\n",
    "knowledge/concepts/refunds.md": article(
      "Refunds",
      "Never retry in `src/refund.ts`: the bank pays twice (FILE-LINE).",
    ),
    "knowledge/concepts/ledger.md": article("Ledger", "Never round in `src/ledger.ts`: cents get lost (OTHER-LINE)."),
    "knowledge/concepts/build.md": article(
      "Build",
      "`ERR_ZEBRA_LOCKED` from `zebraLock` means that a second build runs (ERROR-LINE).",
    ),
    "knowledge/concepts/vouchers.md": article(
      "Vouchers",
      "`quokkaVoucher` codes expire at midnight in Lisbon (PROMPT-LINE).",
    ),
  };
}
