// The start text and the pushes, in this process, on a wiki in a scratch folder.
import path from "node:path";
import { answerMoment } from "../../src/hooks/moment.ts";
import { answerStart } from "../../src/hooks/session-start.ts";
import { findProject } from "../../src/open-project.ts";
import { findLocation } from "../../src/project/root.ts";
import { appendEntry } from "../../src/wiki/log-edit.ts";
import { scratchDir, writeFiles } from "./world.ts";

const CLAUDE = { session: "s", subagent: "", source: "startup", cap: { size: 10_000, counts: "units" }, parts: 7 };

/** `dir` is the folder of the launch, from the top. A call takes any fields of a `HookCall`. */
export function createWiki(files, more = {}, dir = "") {
  const [top, home] = [scratchDir(), scratchDir()];
  writeFiles(top, files);
  const cwd = path.join(top, dir);
  const env = { HOME: home, CWM_AUTO_COMPILE: "0", CWM_CLAUDE_BIN: process.execPath, ...more };
  const callOf = (call) => ({ ...CLAUDE, cwd, launchDir: cwd, part: 1, ...call });
  const start = (call) => answerStart(findLocation(cwd, env), callOf(call), env, true);
  const parts = (call = {}, part = 1) => {
    const { context } = start({ ...call, part });
    return context ? [context, ...parts(call, part + 1)] : [];
  };
  const push = (moment, call) =>
    answerMoment(findLocation(cwd, env), callOf({ ...call, moments: [moment] }), env).context ?? "";
  return {
    top,
    env,
    project: () => findProject(cwd, env),
    write: (others) => writeFiles(top, others),
    start,
    parts,
    text: (call) => parts(call).join("\n"),
    read: (file, call) => push({ kind: "file", path: path.join(top, file) }, call),
    prompt: (text, call) => push({ kind: "prompt", text }, call),
    fail: (text, call) => push({ kind: "error", text }, call),
  };
}

export const manyArticles = (amount, body = () => "", name = (n) => `concepts/a${n}`) =>
  Object.fromEntries(
    Array.from({ length: amount }, (_, n) => [
      `knowledge/${name(n)}.md`,
      `---\nsummary: Summary ${n}\n---\n# A${n}\n${body(n)}\n`,
    ]),
  );

export const logOf = (notes, { id = "abcdef01", date = "2026-12-25", meta = {} } = {}) => ({
  [`daily/${date}.md`]: appendEntry(null, {
    id,
    date,
    time: "10:00",
    title: "T",
    meta: { session: "s", ...meta },
    notes: notes.map((note) => ({ kind: "fact", status: "confirmed", ...note })),
  }),
});
