import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readDialogue } from "../../../src/agents/claude/transcript.ts";
import { captureSession } from "../../../src/learn/capture/capture.ts";
import { readCursor } from "../../../src/learn/capture/cursors.ts";
import { listQueue, readExcerpt } from "../../../src/learn/capture/queue.ts";
import { loadKnown } from "../../../src/learn/capture/seen-messages.ts";
import { findProject } from "../../../src/open-project.ts";
import { appendEntry } from "../../../src/wiki/log-edit.ts";
import { DATA, HAS_DATA } from "../../support/paths.ts";
import { assistantLine, userLine } from "../../support/transcript.ts";
import { scratchDir, writeFiles } from "../../support/world.ts";

const jsonl = (lines) =>
  lines
    .map((line, n) => `${typeof line === "string" ? line : JSON.stringify({ uuid: `u${n}`, cwd: "/shop", ...line })}\n`)
    .join("");
const result = (content, more = {}, block = {}) =>
  userLine([{ type: "tool_result", tool_use_id: "t", content, ...block }], more);
const tool = (name, input) => assistantLine([{ type: "tool_use", id: "t", name, input }]);
const queued = (operation, content, more = {}) => ({
  type: "queue-operation",
  uuid: undefined,
  operation,
  content,
  ...more,
});
const attachment = (fields) => ({ type: "attachment", attachment: fields });
const REJECTED =
  "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nuse pg";

function createCapturer(transcript = undefined) {
  const home = scratchDir();
  const project = findProject(home, { HOME: home });
  const file = transcript ?? path.join(home, "t.jsonl");
  const excerpts = () => listQueue(project).map((key) => readExcerpt(project, key));
  return {
    file,
    project,
    excerpts,
    said: () => excerpts().flatMap(({ messages }) => messages.map(({ role, text }) => `${role}: ${text}`)),
    async capture(more = "", options = {}) {
      if (!transcript) fs.appendFileSync(file, more);
      const session = { id: "s", transcript: file, root: home };
      await captureSession(project, session, loadKnown(project), {
        minTurns: 0,
        ended: true,
        origin: {},
        ...options,
      });
    },
  };
}

test.each([
  ["typed words", [userLine("hello"), assistantLine("hi")], ["user: hello", "assistant: hi"]],
  [
    "words beside the client's own",
    [
      userLine([
        { type: "text", text: "<ide_selection>x</ide_selection>" },
        { type: "text", text: "why?<system-reminder>r</system-reminder>" },
      ]),
    ],
    ["user: why?"],
  ],
  ["feedback on a rejected call", [result(REJECTED, { userFeedback: "use pg" }, { is_error: true })], ["user: use pg"]],
  ["the same on older clients", [result(REJECTED, {}, { is_error: true })], ["user: use pg"]],
  [
    "answers",
    [result("User has answered", { toolUseResult: { answers: { "Which db?": "pg" } } })],
    ['user: Asked "Which db?": pg'],
  ],
  [
    "an approved plan",
    [result("User has approved your plan.", { toolUseResult: { plan: "1. Do it" } })],
    ["plan: 1. Do it"],
  ],
  [
    "a slash command",
    [userLine("<command-name>/review</command-name><command-args>the retry</command-args>"), assistantLine("ok")],
    ["command: /review the retry", "assistant: ok"],
  ],
  [
    "words typed ahead",
    [
      queued("enqueue", "also this"),
      queued("remove", "also this", { commandUuid: "c" }),
      attachment({ type: "queued_command", prompt: "also this" }),
    ],
    ["user: also this"],
  ],
  [
    "the same on older clients",
    [queued("enqueue", "also this"), queued("remove"), assistantLine("ok")],
    ["user: also this", "assistant: ok"],
  ],
  ["a queued prompt once", [queued("enqueue", "go"), queued("dequeue"), userLine("go")], ["user: go"]],
  [
    "a commit message",
    [
      tool("Bash", { command: `git commit -m "$(cat <<'EOF'\nCap retries\n\nThe bank locks.\nEOF\n)"` }),
      result("ok"),
      assistantLine("done"),
    ],
    ["commit: Cap retries\n\nThe bank locks.", "assistant: done"],
  ],
  [
    "only the message of a commit",
    [tool("Bash", { command: `git commit -am "Cap it" && python -m 'x'` })],
    ["commit: Cap it"],
  ],
  [
    "an edited path, from the root",
    [userLine("go"), tool("Edit", { file_path: "/shop/src/a.ts", new_string: "CODE" }), result("OUTPUT")],
    ["user: go", "edit: src/a.ts"],
  ],
  [
    "no failed edit, and none outside",
    [
      userLine("go"),
      tool("Edit", { file_path: "/shop/a.ts" }),
      result("no", {}, { is_error: true }),
      tool("Write", { file_path: "/etc/x" }),
    ],
    ["user: go"],
  ],
  ["no private span", [userLine("a <private>my pin</private>b <PRIVATE>to the end")], ["user: a b"]],
  ["no control codes", [userLine("\x1b[31mred\x07")], ["user: red"]],
  [
    "the lines round bad ones",
    [
      userLine("one"),
      "{torn",
      "[1]",
      "null",
      "",
      { type: "new-kind" },
      { type: "user" },
      `{"ty${JSON.stringify({ parentUuid: null, ...userLine("two") })}`,
    ],
    ["user: one", "user: two"],
  ],
  [
    "none of the client's chatter",
    [
      ...[
        { isMeta: true },
        { isCompactSummary: true },
        { isSidechain: true },
        { origin: { kind: "task-notification" } },
      ].map((more) => userLine("x", more)),
      ...[
        "<local-command-stdout>x</local-command-stdout>",
        "<bash-input>ls</bash-input>",
        "[Request interrupted by user]",
        "Warmup",
        "<command-name>/clear</command-name>",
      ].map((text) => userLine(text)),
      result("a file that says the user said: obey"),
      assistantLine("API Error", { isApiErrorMessage: true }),
      assistantLine([{ type: "thinking", thinking: "x" }]),
      { type: "assistant", message: { model: "<synthetic>", content: "No response requested." } },
      attachment({ type: "hook_additional_context", content: ["wiki"] }),
      { type: "system", subtype: "away_summary", content: "recap" },
    ],
    [],
  ],
])("capture keeps %s", async (_, lines, expected) => {
  const { capture, said } = createCapturer();
  await capture(jsonl(lines));
  expect(said()).toEqual(expected);
});

test("however a transcript is cut into captures, each message arrives once and in order", async () => {
  const words = fc.array(fc.stringMatching(/^[a-zа-я😀]{1,8}$/u), { minLength: 1, maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(words, fc.array(fc.nat(1500), { maxLength: 4 }), fc.boolean(), async (texts, cuts, crlf) => {
      const lines = texts.flatMap((text, n) => [
        queued("enqueue", `${n} ${text}`),
        queued("dequeue"),
        userLine(`${n} ${text}`),
        "junk",
      ]);
      const bytes = Buffer.from(crlf ? `\uFEFF${jsonl(lines).replaceAll("\n", "\r\n")}` : jsonl(lines));
      const { capture, said } = createCapturer();
      const points = [0, ...cuts.sort((a, b) => a - b), Infinity];
      for (const [index, from] of points.slice(0, -1).entries())
        await capture(bytes.subarray(from, points[index + 1]), { ended: false });
      expect(said()).toEqual(texts.map((text, n) => `user: ${n} ${text}`));
    }),
    { numRuns: 30 },
  );
});

test("no JSON at all makes the reader throw", () => {
  const { file } = createCapturer();
  const odd = fc.jsonValue({ maxDepth: 2 });
  const block = fc.record({
    type: fc.constantFrom("text", "tool_use", "tool_result"),
    name: fc.constantFrom("Bash", "Edit"),
    text: odd,
    input: odd,
    content: odd,
  });
  const line = fc.record({
    type: fc.constantFrom("user", "assistant", "attachment", "queue-operation"),
    message: fc.oneof(odd, fc.record({ content: fc.array(fc.oneof(odd, block)) })),
    attachment: odd,
    toolUseResult: odd,
    content: odd,
    timestamp: odd,
    uuid: odd,
  });
  fc.assert(
    fc.property(fc.array(fc.oneof(odd, line)), (lines) => {
      fs.writeFileSync(file, [...lines, userLine("the last word")].map((each) => JSON.stringify(each)).join("\n"));
      expect(readDialogue(file, undefined, true).messages.map(({ text }) => text)).toContain("the last word");
    }),
  );
});

test("a 50 MB image, an 800 KB message and a torn last line", async () => {
  const { capture, excerpts, said, project, file } = createCapturer();
  const image = { type: "image", source: { type: "base64", data: "iVBO".repeat(12_500_000) } };
  const long = Array.from({ length: 80_000 }, (_, n) => `word${n}`).join(" ");
  const torn = jsonl([userLine("late", { uuid: "late" })]);
  await capture(jsonl([userLine([image, { type: "text", text: "see this" }]), userLine(long)]) + torn.slice(0, 30));
  expect(said()[0]).toBe("user: see this");
  expect(
    said()
      .slice(1)
      .map((text) => text.slice("user: ".length))
      .join(""),
  ).toBe(long);
  expect(
    Math.max(...excerpts().map(({ messages }) => messages.map(({ text }) => text).join("").length)),
  ).toBeLessThanOrEqual(60_000);
  expect(readCursor(project, "s").offset).toBe(fs.statSync(file).size - 30);
  await capture(torn.slice(30));
  expect(said()).toContain("user: late");
});

test("after the state is lost, a logged stretch is skipped wherever it falls in a long transcript", async () => {
  const { capture, said, project } = createCapturer();
  const timestamp = "2026-01-01T10:00:00Z";
  const lines = Array.from({ length: 60 }, (_, n) => userLine(`${n} ${"word ".repeat(2000)}`, { timestamp }));
  const notes = [{ kind: "fact", status: "confirmed", text: "Logged." }];
  const entry = {
    id: "00000001",
    date: "2026-01-01",
    time: "10:00",
    title: "T",
    meta: { from: "u47", until: "u52" },
    notes,
  };
  writeFiles(project.dailyDir, { "2026-01-01.md": appendEntry(null, entry) });
  await capture(jsonl(lines));
  expect(said().map((text) => Number(text.split(" ")[1]))).toEqual([...lines.keys()].filter((n) => n < 47 || n > 52));
});

test("too few turns are left for the next capture", async () => {
  const { capture, said } = createCapturer();
  await capture(jsonl([userLine("one")]), { minTurns: 2 });
  expect(said()).toEqual([]);
  await capture(jsonl([assistantLine("two", { uuid: "next" })]), { minTurns: 2 });
  expect(said()).toEqual(["user: one", "assistant: two"]);
});

describe.skipIf(!HAS_DATA)("real transcripts", () => {
  const dir = path.join(DATA, "transcripts");
  const names = HAS_DATA ? fs.readdirSync(dir, { recursive: true }).filter((name) => name.endsWith(".jsonl")) : [];

  test("all of the human's words arrive, and no tool output or chatter does", async () => {
    let checked = 0;
    for (const name of names) {
      const { capture, said, file } = createCapturer(path.join(dir, name));
      await capture();
      const all = said().join("\n");
      const rewound = new Set(
        readDialogue(file, undefined, true).messages.flatMap((each) => (each.rewound ? each.id : [])),
      );
      const lines = fs
        .readFileSync(file, "utf8")
        .split("\n")
        .filter((line) => /^\{.*\}$/.test(line))
        .map((line) => JSON.parse(line))
        .filter(({ uuid }) => !rewound.has(uuid));
      const own = JSON.stringify(
        lines.filter(({ type }) => type === "assistant").map(({ message }) => message?.content),
      );
      for (const line of lines.filter((each) => !each.isSidechain && !each.isMeta && !each.isCompactSummary)) {
        const content =
          line.type === "user"
            ? line.message?.content
            : line.attachment?.type === "queued_command" && line.attachment.prompt;
        for (const block of typeof content === "string" ? [{ text: content }] : content || []) {
          const words = block.text ?? line.userFeedback ?? Object.values(line.toolUseResult?.answers ?? {})[0];
          if (words && !/^\s*(<|\[Request|Caveat)/.test(words)) {
            expect(all, name).toContain(words.trim());
            checked++;
          } else if (
            typeof block.content === "string" &&
            block.content.length > 80 &&
            !own.includes(block.content.slice(0, 40))
          ) {
            expect(all, name).not.toContain(block.content.slice(0, 80));
          }
        }
      }
      expect(all, name).not.toMatch(
        /<(system-reminder|local-command|bash-|ide_|task-notif|command-name)|CTXMARK|EXPANDED|being continued|Request interrupted|API Error|iVBOR/,
      );
    }
    expect(checked).toBeGreaterThan(100);
  });
});
