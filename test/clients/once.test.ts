// On the real Codex and Gemini, each prompt reaches the model once.
import { expect, test } from "vitest";
import { useCodex } from "../support/codex.ts";
import { useGemini } from "../support/gemini.ts";
import { createWorld } from "../support/world.ts";

const sentIn = (world) =>
  world.api.of("flush").flatMap(({ text }) => text.match(/(?<=from="(?:program|user)">\n).*/g) ?? []);

test("through a resume, a fork and an import in Codex", async () => {
  const world = await createWorld({ init: ["--agent", "claude", "--agent", "codex"] });
  const codex = await useCodex(world);
  await codex.trustHooks();
  const { stdout } = await codex.run(["exec", "--json", "one"]);
  const [, id] = /"thread_id":"([^"]+)"/.exec(stdout);
  await codex.run(["exec", "resume", id, "two"]);
  await codex.run(["exec", "fork", id, "three"]);
  await world.waitForWorker();
  expect(await world.json(["import"])).toMatchObject({ sessions: 0 });
  expect(sentIn(world).sort()).toEqual(["one", "three", "two"]);
});

test("through a resume and an import in Gemini, where a headless prompt is nobody's word", async () => {
  const world = await createWorld({ init: ["--agent", "claude", "--agent", "gemini"] });
  const gemini = await useGemini(world);
  await gemini.run(["-p", "FACT: the first of two"]);
  await gemini.run(["--resume", "latest", "-p", "FACT: the second of two"]);
  await world.waitForWorker();
  expect(await world.json(["import"])).toMatchObject({ sessions: 0 });
  expect(sentIn(world)).toEqual(["FACT: the first of two", "FACT: the second of two"]);
  expect(world.logs()).toMatch(/branch=main agent=gemini/);
  expect(world.logs()).not.toContain("(user)");
});
