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
