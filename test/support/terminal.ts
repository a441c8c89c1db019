import { createRequire } from "node:module";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { expect, onTestFinished } from "vitest";
import { CLIENT_DIR } from "./paths.ts";
import { until } from "./world.ts";

const CLEAR_LINE = "\x15";

/** Runs a program in a real terminal, by the library that Gemini CLI brings. */
export function openTerminal(world, program, args) {
  const pty = createRequire(path.join(CLIENT_DIR, "package.json"))("@lydell/node-pty");
  const child = pty.spawn(program, args, { cwd: world.root, env: world.env, cols: 160, rows: 50 });
  let screen = "";
  let running = true;
  child.onData((text) => (screen += text));
  child.onExit(() => (running = false));
  onTestFinished(() => running && child.kill("SIGKILL"));
  /** Waits for text that was drawn since the last key. */
  const waitFor = (text) =>
    expect.poll(() => stripVTControlCharacters(screen).slice(-20_000), { timeout: 40_000 }).toContain(text);
  /** Keys that find the program busy or redrawing are lost, so `again` is pressed until the wait is over. */
  const press = async (keys, wait, again = keys) => {
    screen = "";
    child.write(keys);
    const repeat = setInterval(() => running && child.write(again), 4000);
    await wait().finally(() => clearInterval(repeat));
  };
  return {
    waitFor,
    /** Types a line, and waits for the text that answers it; with none, for the program to end. */
    async enter(line, answer = undefined) {
      await press(line, () => waitFor(line), CLEAR_LINE + line);
      // An Enter that comes at once counts as part of a paste.
      await sleep(700);
      await press("\r", () => (answer ? waitFor(answer) : until(() => !running, "the program to end")));
    },
  };
}
