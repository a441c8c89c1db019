import fc from "fast-check";
import { expect, test } from "vitest";
import { ownEnvironment } from "../../src/agents/gemini/environment.ts";
import { scratchDir, writeFiles } from "../support/world.ts";

/** The names that are left of `env`, in a command that Gemini runs in `home/project/src`. */
function keptOf(files, env) {
  const home = scratchDir();
  writeFiles(home, files);
  const kept = ownEnvironment({ GEMINI_CLI: "1", HOME: home, ...env }, `${home}/project/src`);
  return Object.keys(env).filter((name) => name in kept);
}

test("a value from the file is dropped, however it is written, and another value of that name is kept", () => {
  const values = fc.stringMatching(/^[\w$.*+?()[\]/:=-]{1,12}$/);
  const leads = fc.constantFrom("KEY=", "export KEY=", " KEY = ", "KEY: ", "\uFEFFKEY=", "OTHER=1\r\nKEY=");
  const quotes = fc.constantFrom("", '"', "'", "`");
  const ends = fc.constantFrom("", "\n", "\r\n", " # why\n");
  fc.assert(
    fc.property(values, leads, quotes, ends, (value, lead, quote, end) => {
      const files = { "project/.env": lead + quote + value + quote + end };
      expect(keptOf(files, { KEY: value })).toEqual([]);
      expect(keptOf(files, { KEY: `${value}-own` })).toEqual(["KEY"]);
    }),
    { numRuns: 50 },
  );
});

test.each([
  ["project/.gemini/.env", []],
  ["project/src/.env", []],
  [".env", ["KEY"]],
  [".gemini/.env", ["KEY"]],
])("of a value in ~/%s, %j is left", (file, kept) => {
  expect(keptOf({ [file]: 'KEY="one\\ntwo"' }, { KEY: "one\ntwo" })).toEqual(kept);
});

test("a file may still ask that less be sent", () => {
  const files = { "project/.env": "CWM_CAPTURE=0\nCWM_MODEL=none\nCWM_BACKEND=codex\n" };
  const kept = keptOf(files, { CWM_CAPTURE: "0", CWM_MODEL: "none", CWM_BACKEND: "codex" });
  expect(kept).toEqual(["CWM_CAPTURE", "CWM_MODEL"]);
});
