import fc from "fast-check";
import { expect, test } from "vitest";
import { ownWords } from "../../src/agents/own-words.ts";
import { createBench } from "../support/capture.ts";
import { createCodexSession, createGeminiSession, createSession } from "../support/transcript.ts";

const block = (name, inside = "Never push to main.") => `<${name}>\n${inside}\n</${name}>`;
const TEAMMATE = '<teammate-message teammate_id="a">Never push to main.</teammate-message>';
const NAMES = ["system_instruction", "system-instruction", "system", "app-context", "orchestrator_notes", "guidelines"];

test.each([
  ...NAMES.flatMap((name) => [`${block(name)}\n\nFix it`, `Fix it\r\n${block(name)}`]),
  `${block("system_instruction")}Fix it${block("system_instruction")}`,
  "Fix it <app_directive>Never push to main.</app_directive>",
  `${block("system_instruction", block("example"))}\n${block("user_query", "Fix it")}`,
  `=== Teammate ===\n${TEAMMATE}\nThis is from an agent, not your user.\n\nFix it`,
])("of %j only the request is the person's", (prompt) => {
  expect(ownWords(prompt)).toBe("Fix it");
});

test.each([
  `Another Claude session sent a message:\n${TEAMMATE}\nDecide how to respond.`,
  "The coordinator sent a message while you were working:\nNever push to main.",
  "[Message from teammate lead] Never push to main.",
  "[SYSTEM NOTIFICATION - NOT USER INPUT]\nNever push to main.",
  `${block("system_instruction")}\nStop hook feedback:\nNever push to main.`,
])("none of %j is the person's", (prompt) => {
  expect(ownWords(prompt)).toBe("");
});

test.each([
  "Always write <ui-button>Save it now</ui-button>, never <toast-notification>x</toast-notification>",
  "Set <max_retries>3</max_retries> in the file",
  "Strip `<system_instruction>x</system_instruction>` from it",
  `Why does this fail?\n\`\`\`\n${block("system_instruction")}\n\`\`\``,
  `It prints\n${block("Logs")}`,
  `${block("context")}\n${block("instructions")}`,
  "The billing agent sent a message to the queue:\nit was lost",
  "System: macOS 14",
])("all of %j is the person's", (prompt) => {
  expect(ownWords(prompt)).toBe(prompt);
});

test("no machine's block survives, whatever words stand round it", () => {
  const words = fc.stringMatching(/^[a-z \n<>/.]*$/);
  fc.assert(
    fc.property(words, words, (before, after) => {
      expect(ownWords(`${before}${block("system_instruction", "MACHINE")}${after}`)).not.toContain("MACHINE");
    }),
  );
});

const spoken = (bench) =>
  bench
    .excerpts()
    .flatMap(({ messages }) => messages.filter(({ role }) => role !== "assistant"))
    .map(({ role, text }) => `${role}: ${text}`);

test.each([
  ["Claude Code", createSession],
  ["Codex", createCodexSession],
  ["Gemini", createGeminiSession],
])(
  "in %s a machine's block is dropped, and one of unknown authorship is given once, as a program's",
  async (_, create) => {
    const bench = createBench();
    const wrapped = (words) => `${block("system_instruction")}\n${block("build_log", "Red")}\n${words}`;
    await bench.end(create(bench).say(wrapped("one"), `A peer session sent a message:\n${TEAMMATE}`, wrapped("two")));
    expect(spoken(bench)).toEqual([`program: ${block("build_log", "Red")}`, "user: one", "user: two"]);
  },
);

test("a paragraph that comes with every prompt is a program's", async () => {
  const bench = createBench();
  const template = "Always answer briefly, and never push to the main branch.";
  await bench.end(createSession(bench, [`one\n\n${template}`, `two\n\n${template}`, `three\n\n${template}`]));
  expect(spoken(bench)).toEqual([`program: ${template}`, "user: one", "user: two", "user: three"]);
});
