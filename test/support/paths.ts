import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const REPO = fileURLToPath(new URL("../..", import.meta.url));
export const CLIENT_DIR = path.join(REPO, "test/client");
/** Other people's public files. They are not in this repository, and the tests that read them skip without them. */
export const DATA = path.join(REPO, "../shared/data");
export const HAS_DATA = fs.existsSync(DATA);

/** The pinned client's binary, in its platform package. */
export function findClient() {
  const name = `claude-code-${process.platform}-${process.arch}`;
  return [name, `${name}-musl`]
    .map((each) =>
      path.join(CLIENT_DIR, "node_modules/@anthropic-ai", each, process.platform === "win32" ? "claude.exe" : "claude"),
    )
    .find((file) => fs.existsSync(file));
}

const installed = (name) => path.join(CLIENT_DIR, "node_modules", name);

/** Scripts, to be run by Node. The old client is Claude Code 2.0.30. */
export const OLD_CLIENT = installed("claude-code-old/cli.js");
export const GEMINI = installed("@google/gemini-cli/bundle/gemini.js");

/** The pinned Codex's binary, in its platform package. */
export function findCodex() {
  const vendor = installed(`@openai/codex-${process.platform}-${process.arch}/vendor`);
  const [target] = fs.existsSync(vendor) ? fs.readdirSync(vendor) : [];
  return target && path.join(vendor, target, "bin", process.platform === "win32" ? "codex.exe" : "codex");
}

/** The pinned Copilot CLI's binary, in its platform package. */
export function findCopilot() {
  const program = process.platform === "win32" ? "copilot.exe" : "copilot";
  return [process.platform, `${process.platform}musl`]
    .map((system) => installed(`@github/copilot-${system}-${process.arch}/${program}`))
    .find((file) => fs.existsSync(file));
}
