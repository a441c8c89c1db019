import { createRequire } from "node:module";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import xterm from "@xterm/headless";
import { expect, onTestFinished, vi } from "vitest";
import { CLIENT_DIR } from "./paths.ts";
import { until } from "./world.ts";

const CLEAR_LINE = "\x15";
const SIZE = { cols: 160, rows: 50 };

/**
 * Runs a program in a real terminal, by the library that Gemini CLI brings. Tests read the screen as a person sees it:
 * a program draws only the cells that changed, so a word on the screen need not stand in its output.
 */
export function openTerminal(world, program, args) {
  const pty = createRequire(path.join(CLIENT_DIR, "package.json"))("@lydell/node-pty");
  const child = pty.spawn(program, args, { cwd: world.root, env: world.env, ...SIZE });
  const display = new xterm.Terminal({ ...SIZE, allowProposedApi: true });
  let running = true;
  child.onData((output) => display.write(output));
  child.onExit(() => (running = false));
  onTestFinished(() => running && child.kill("SIGKILL"));
  const screen = () => {
    const buffer = display.buffer.active;
    const rowAt = (_, row) => buffer.getLine(buffer.baseY + row).translateToString(true);
    return Array.from({ length: SIZE.rows }, rowAt).join("\n");
  };
  /** Waits for a screen that shows the text, and no longer shows `gone`. */
  const waitFor = (text, gone = undefined) =>
    vi.waitFor(
      () => {
        expect(screen()).toContain(text);
        if (gone) expect(screen()).not.toContain(gone);
      },
      { timeout: 40_000 },
    );
  /** Keys that find the program busy or redrawing are lost, so `again` is pressed until the wait is over. */
  const press = async (keys, wait, again = keys) => {
    child.write(keys);
    const repeat = setInterval(() => running && child.write(again), 4000);
    await wait().finally(() => clearInterval(repeat));
  };
  return {
    waitFor,
    press: (keys, answer) => press(keys, () => waitFor(answer)),
    /** Types a line, and waits for the screen that answers it; with no answer, for the program to end. */
    async enter(line, answer = undefined, { gone = undefined } = {}) {
      await press(line, () => waitFor(line), CLEAR_LINE + line);
      // An Enter that comes at once counts as part of a paste.
      await sleep(700);
      await press("\r", () => (answer ? waitFor(answer, gone) : until(() => !running, "the program to end")));
    },
  };
}
