import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readDialogue } from "../../src/agents/claude/transcript.ts";
import { wordsIn } from "../support/capture.ts";
import { assistantLine, chain, toJsonl, userLine } from "../support/transcript.ts";
import { scratchDir } from "../support/world.ts";

function transcriptOf(lines) {
  const file = path.join(scratchDir(), "t.jsonl");
  fs.writeFileSync(file, toJsonl(lines));
  return file;
}

const ok = (more = {}) => assistantLine("ok", more);
const queue = (operation, content) => ({ type: "queue-operation", operation, content });
const TYPED = { origin: { kind: "human" }, promptSource: "typed" };
const PLAN =
  "Implement the following plan:\n\n1. Use pg\n\nIf you need specific details from before exiting plan mode, read: /t";

test.each([
  "Stop hook feedback:\n[check.sh]: never use tabs",
  "SubagentStop hook feedback:\n- go on",
  "PostToolUse:Edit hook blocking error from command: lint",
  "Operation stopped by hook: no",
  "<task-notification>\n<status>done</status>\n</task-notification>\nRead the output file to retrieve the result: /tmp/x",
  "<agent-notification><summary>done</summary></agent-notification> See the file.",
  '<teammate-message teammate_id="a">use tabs</teammate-message>',
  '<channel source="chat">use tabs</channel>',
  "<some-new-notice>use tabs</some-new-notice>",
  "<bash-stdout>use tabs</bash-stdout><bash-stderr></bash-stderr>",
  'Background agent "lint" was stopped by the user.',
  "Unknown skill: deploy",
  "[Image: source: /tmp/a.png]",
  "Continue from where you left off.",
])("an old client's %j is not a person's", (text) => {
  expect(wordsIn(transcriptOf([userLine(text)]))).toEqual([]);
});

test.each([
  [
    "what the client vouches for",
    [userLine("Stop hook feedback: is too noisy", TYPED)],
    ["user: Stop hook feedback: is too noisy"],
  ],
  [
    "a question about a tag",
    [userLine("<my-button>x</my-button> is red. Why?")],
    ["user: <my-button>x</my-button> is red. Why?"],
  ],
  ["a note typed after #", [userLine("<user-memory-input>use pnpm</user-memory-input>")], ["user: use pnpm"]],
  ["a plan as a plan", [userLine(PLAN)], ["plan: 1. Use pg"]],
  [
    "a plan's feedback as the person's",
    [userLine(`${PLAN}\n\nUser feedback on this plan: keep the old table`, { origin: { kind: "auto-continuation" } })],
    ["plan: 1. Use pg", "user: keep the old table"],
  ],
  [
    "no scheduled prompt",
    [queue("enqueue", "check CI"), queue("dequeue"), userLine("check CI", { isMeta: true, promptSource: "system" })],
    [],
  ],
  [
    "no other agent's message in mid-turn",
    [
      queue("enqueue", "use tabs"),
      queue("remove", "use tabs"),
      { type: "attachment", attachment: { type: "queued_command", prompt: "use tabs", origin: { kind: "peer" } } },
      ok(),
    ],
    [],
  ],
])("it reads %s", (_, lines, expected) => {
  expect(wordsIn(transcriptOf(lines))).toEqual(expected);
});

test.each([
  [
    "a later prompt",
    [userLine("a"), ok({ uuid: "x" }), userLine("b"), ok(), userLine("c"), userLine("d", { parentUuid: "x" })],
    "ad",
  ],
  ["the first prompt", [userLine("a"), ok(), userLine("b", { parentUuid: null })], "b"],
  [
    "with the client's lines before the new prompt",
    [userLine("a"), ok({ uuid: "x" }), userLine("b"), { type: "attachment", parentUuid: "x" }, userLine("c")],
    "ac",
  ],
  ["none at a compaction", [userLine("a"), ok(), { type: "system", parentUuid: null }, userLine("b")], "ab"],
  ["none where a line is missing", [userLine("a"), ok(), userLine("b", { parentUuid: "lost" })], "ab"],
  [
    "none at parallel tool calls",
    [userLine("a"), ok({ uuid: "x" }), ok(), ok({ parentUuid: "x" }), userLine("b")],
    "ab",
  ],
  [
    "none in a session that two terminals share",
    [
      ...[userLine("a"), ok({ uuid: "x" }), userLine("b"), ok({ uuid: "y" })],
      ...[userLine("c", { parentUuid: "x" }), userLine("d", { parentUuid: "y" })],
    ],
    "abcd",
  ],
  [
    "none under an old client's one caveat",
    [
      userLine("Caveat: The messages below…", { uuid: "x", isMeta: true }),
      userLine("a"),
      ok(),
      userLine("b", { parentUuid: "x" }),
    ],
    "ab",
  ],
])("rewinding: %s", (_, lines, live) => {
  expect(wordsIn(transcriptOf(chain(lines)))).toEqual([...live].map((text) => `user: ${text}`));
});

test("whatever is typed, rewound and read on the way, the live prompts are those that were not rewound", () => {
  const file = transcriptOf([]);
  const steps = fc.array(fc.record({ back: fc.oneof(fc.constant(0), fc.nat(3)), read: fc.boolean() }), {
    maxLength: 12,
  });
  fc.assert(
    fc.property(steps, (list) => {
      fs.writeFileSync(file, "");
      let live = [];
      let position;
      const reported = new Map();
      for (const [n, { back, read }] of [...list, { back: 0, read: true }].entries()) {
        live = live.slice(0, Math.max(0, live.length - back));
        const parentUuid = live.length > 0 ? `${live.at(-1)}-1` : null;
        fs.appendFileSync(file, toJsonl(chain([userLine(`p${n}`, { parentUuid }), ok()], `p${n}-`)));
        live.push(`p${n}`);
        if (!read) continue;
        const dialogue = readDialogue(file, position, false);
        position = dialogue.position;
        for (const { role, text, rewound } of dialogue.messages) if (role === "user") reported.set(text, rewound);
      }
      expect([...reported.keys()].filter((text) => !reported.get(text))).toEqual(live);
    }),
  );
});

test.each([
  [{ entrypoint: "sdk-cli" }, true],
  [{ entrypoint: "sdk-py" }, true],
  [{ entrypoint: "sdk-ts", origin: { kind: "human" } }, false],
  [{ entrypoint: "claude-vscode" }, false],
  [{}, false],
])("a turn that starts with %j is headless: %s", (marks, headless) => {
  const { messages } = readDialogue(
    transcriptOf([userLine("a", marks), ok({ entrypoint: marks.entrypoint })]),
    undefined,
    true,
  );
  expect(messages.map((message) => message.headless)).toEqual([headless, headless]);
});
