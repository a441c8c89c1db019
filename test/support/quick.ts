import fs from "node:fs";
import path from "node:path";
import { shellQuote } from "../../src/project/command.ts";
import { REPO } from "./paths.ts";

/** Points the world at a program with the given shell body in place of `claude`. */
export function useProgram(world, body) {
  world.env.CWM_CLAUDE_BIN = path.join(world.base, "claude-stand-in");
  fs.writeFileSync(world.env.CWM_CLAUDE_BIN, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
}

export function useQuickClaude(world) {
  const copy = path.join(world.base, "quick-claude.cjs");
  fs.copyFileSync(path.join(REPO, "test/support/quick-claude.cjs"), copy);
  useProgram(world, `exec node ${shellQuote(copy)}`);
}

export const times = (text, part) => text.split(part).length - 1;
