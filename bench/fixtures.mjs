// Seeded projects and transcripts for the benchmark.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

let seed = 1;
function random(below) {
  seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
  return Math.floor((seed / 2 ** 32) * below);
}

const SYLLABLES = "ba co de fi gu ha jo ki le mo nu pa re si to va wen tion ster ing".split(" ");
const WORDS = "the a of to and in is that for when it not with retry charge cache request queue".split(" ");
while (WORDS.length < 8000) WORDS.push(Array.from({ length: 2 + random(3) }, () => SYLLABLES[random(20)]).join(""));

/** Common words are far more frequent than rare ones, as in prose. */
const word = () => WORDS[Math.floor(WORDS.length ** (random(1000) / 1000)) - 1];
const prose = (words) => Array.from({ length: words }, word).join(" ");

export function write(file, text) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}

/**
 * A committed project with articles of 4 KB that link each other and cite code and logs. For every ten articles there
 * are fifty source files, and a log of five entries. One more article has ten guards and five symptoms. Then
 * one source file in a hundred is removed.
 */
export function createProject(root, articles, env) {
  const sources = 5 * articles;
  const fileOf = (n) => `src/area${n % 50}/module${n}.ts`;
  const dateOf = (n) => new Date(Date.UTC(2023, 0, 1 + Math.floor(n / 5))).toISOString().slice(0, 10);
  const idOf = (n) => n.toString(16).padStart(8, "0");
  for (let n = 0; n < sources; n++) {
    const body = Array.from({ length: 20 }, () => `  const ${word()}Value = input.${word()} + ${random(99)};\n`).join(
      "",
    );
    write(path.join(root, fileOf(n)), `export function handleCase${n}(input) {\n${body}}\n`);
  }
  for (let n = 0; n < articles; n++) {
    let text = `---\ntitle: Topic ${n}\nsummary: ${prose(9)}\n---\n# Topic ${n}\n\n## Facts\n\n`;
    for (let line = 0; text.length < 3900; line++) {
      const [code, entry] = [random(sources), line === 0 ? Math.floor(n / 2) : random(articles / 2)];
      const cited = line % 4 === 0 ? ` See \`handleCase${code}\` in \`${fileOf(code)}\`.` : "";
      text += `- ${prose(28)}.${cited} ([${dateOf(entry)}](../../daily/${dateOf(entry)}.md#${idOf(entry)}))\n`;
    }
    const links = [n + 1, n + articles - 1, random(articles)].map((to) => `- [Topic](topic-${to % articles}.md)\n`);
    write(path.join(root, `knowledge/concepts/topic-${n}.md`), `${text}\n## Related\n\n${links.join("")}`);
  }
  for (let first = 0; first < articles / 2; first += 5) {
    const entries = [0, 1, 2, 3, 4].map((step) => {
      const head = `## 1${step}:00 ${prose(3)}\n<a id="${idOf(first + step)}"></a><!-- cwm session=s until=u -->`;
      return `${head}\n\n- **Fact**: ${prose(28)}.\n- **Gotcha**: ${prose(28)}.\n\n<!-- cwm:end ${idOf(first + step)} -->\n`;
    });
    write(path.join(root, `daily/${dateOf(first)}.md`), `# ${dateOf(first)}\n\n${entries.join("\n")}`);
  }
  write(
    path.join(root, "knowledge/index.md"),
    `# Project\n\n${Array.from({ length: 20 }, () => `- ${prose(25)}.\n`).join("")}`,
  );
  const rules = Array.from({ length: 5 }, (_, n) => [
    `- ${prose(12)}. Never: run \`git push --force* release-${n}\`. (rule)`,
    `- ${prose(12)}. Before: edit \`src/area${n}/\`. (rule)`,
    `- ${prose(12)}. Symptom: \`queue ${n} is locked\`.`,
  ]);
  write(path.join(root, "knowledge/concepts/rules.md"), `# Rules\n\n${rules.flat().join("\n")}\n`);
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0", ...args], {
      cwd: root,
      env,
      stdio: "ignore",
    });
  git("init");
  git("add", "-A");
  git("commit", "-m", "Start");
  for (let n = 0; n < sources; n += 100) fs.rmSync(path.join(root, fileOf(n)));
  git("commit", "-am", "Remove some modules");
}

/** As in real sessions, about 2.5% of the bytes are dialogue, and the rest is tool calls and their output. */
export function createTranscript(file, megabytes, cwd) {
  const outputs = Array.from({ length: 50 }, (_, n) =>
    Array.from({ length: 10 + 4 * n }, () => `  "${prose(8)}",\n`).join(""),
  );
  const descriptor = fs.openSync(file, "w");
  let serial = 0;
  const line = (type, content, more) => {
    const uuid = `${path.basename(file, ".jsonl")}-${serial++}`;
    return `${JSON.stringify({ parentUuid: uuid, type, message: { role: type, content }, uuid, cwd, timestamp: "2026-01-01T10:00:00Z", ...more })}\n`;
  };
  for (let written = 0; written < megabytes * 1e6; ) {
    const output = outputs[random(outputs.length)];
    const exchange = [
      serial % 5 === 0 ? line("user", prose(30)) : "",
      line("assistant", [{ type: "text", text: `${prose(55)} \`handleCase${serial}\`.` }]),
      line("assistant", [{ type: "tool_use", id: "t", name: "Read", input: { file_path: `${cwd}/a.ts` } }]),
      line("user", [{ type: "tool_result", tool_use_id: "t", content: output }], { toolUseResult: { output } }),
    ];
    written += fs.writeSync(descriptor, exchange.join(""));
  }
  // Or the measured run would wait for the disk to take this file.
  fs.fsyncSync(descriptor);
  fs.closeSync(descriptor);
}
