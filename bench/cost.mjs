// What one note costs to compile, and whether the cheap request still holds the right article. It needs a real wiki.
import fs from "node:fs";
import path from "node:path";
import { write } from "./fixtures.mjs";
import { median, report } from "./measure.mjs";

/** Stands in for `claude`: it keeps the request, and skips the note. */
const RECORDER = `#!/usr/bin/env node
const fs = require("fs");
const after = (flag) => process.argv[process.argv.indexOf(flag) + 1];
const request = fs.readFileSync(after("--system-prompt-file"), "utf8") + after("--json-schema") + fs.readFileSync(0, "utf8");
fs.writeFileSync(__filename + ".request", request);
console.log(JSON.stringify({ structured_output: { edits: [{ op: "skip", notes: [1] }] } }));
`;

/** Each lesson or decision in the logs, with the articles that cite its log. */
function readNotes(wiki) {
  const read = (dir) =>
    fs
      .readdirSync(path.join(wiki, dir), { recursive: true })
      .filter((name) => name.endsWith(".md"))
      .sort()
      .map((name) => [name, fs.readFileSync(path.join(wiki, dir, name), "utf8")]);
  const articles = read("knowledge").filter(([name]) => name.includes(path.sep));
  return read("daily").flatMap(([log, text]) => {
    const citing = articles
      .filter(([, body]) => body.includes(`daily/${path.basename(log, ".md")}`))
      .map(([name]) => name);
    const lists = text.match(/(?<=\*\*(?:Lessons Learned|Decisions Made):\*\*\s+)(?:- .*\n)+/g) ?? [];
    const notes = lists.flatMap((list) => list.trim().split("\n")).filter((line) => line.length > 60);
    return citing.length > 0
      ? notes.map((line) => ({ text: line.slice(2), citing, share: citing.length / articles.length }))
      : [];
  });
}

export function measureCost(wiki, scratch, cwm) {
  const recorder = path.join(scratch, "recorder.cjs");
  fs.writeFileSync(recorder, RECORDER, { mode: 0o755 });
  const notes = readNotes(wiki);
  for (const [copies, limit, sample] of [
    [1, 38_000, notes],
    [10, 60_000, notes.filter((_, index) => index % 10 === 0)],
  ]) {
    const root = path.join(scratch, `cost-${copies}`);
    fs.cpSync(path.join(wiki, "knowledge"), path.join(root, "knowledge"), { recursive: true });
    for (let copy = 1; copy < copies; copy++)
      fs.cpSync(path.join(wiki, "knowledge"), path.join(root, `knowledge/copy${copy}`), {
        recursive: true,
        filter: (file) => !/(index|log)\.md$/.test(file),
      });
    const results = sample.map(({ text, citing }) => {
      write(path.join(root, "daily/2026-12-01.md"), `${text}\n`);
      cwm(root, ["compile", "--dry-run"], { CWM_CLAUDE_BIN: recorder });
      const request = fs.readFileSync(`${recorder}.request`, "utf8");
      const shown = [...request.matchAll(/^<cwm-article path="([^"]+)"/gm)].map((match) => match[1]);
      return {
        chars: request.length,
        first: citing.includes(shown[0]),
        any: shown.some((name) => citing.includes(name)),
        shown: shown.length,
      };
    });
    const sizes = results.map(({ chars }) => chars);
    const most = Math.max(...sizes);
    report(
      `Characters to compile one note, wiki ×${copies}`,
      `median ${median(sizes)}, most ${most}`,
      `≤ ${limit}`,
      most <= limit,
    );
    if (copies > 1) continue;
    const share = (amount) => `${Math.round((100 * amount) / notes.length)}%`;
    const byChance = notes.reduce((sum, note, index) => sum + 1 - (1 - note.share) ** results[index].shown, 0);
    const hits = (field) => results.filter((result) => result[field]).length;
    report(
      "An article that cites the note's log is in the first request",
      `${hits("any")} of ${notes.length} (${share(hits("any"))}; by chance ${share(byChance)}); shown first in ${share(hits("first"))}`,
      "reported",
    );
  }
}
