// Stands in for `claude -p`: a fact goes into the article of its topic. Each call is written down, with its facts.
const fs = require("node:fs");

const prompt = fs.readFileSync(0, "utf8");
const notes = [...prompt.matchAll(/<cwm-note n="(\d+)"[^>]*>\n(.*)/g)];
const facts = [...prompt.matchAll(/FACT: (.+)/g)].map(([, text]) => text);
const asked =
  notes.length > 0 ? notes.map(([, , text]) => `compile ${text}\n`) : facts.map((text) => `flush ${text}\n`);
fs.appendFileSync(process.env.CALLS_LOG, asked.join(""));

const pathOf = (text) => `concepts/${/topic \w+/.exec(text)[0].replace(" ", "-")}.md`;
const missing = [...new Set(notes.map(([, , text]) => pathOf(text)))].filter((path) => !prompt.includes(`\n${path}`));
const edits = [
  ...missing.map((path) => ({ op: "create", path, title: "A topic", summary: "What is known." })),
  ...notes.map(([, n, text]) => ({ op: "add", path: pathOf(text), heading: "Known", text, notes: [Number(n)] })),
];
const flushed = {
  title: "Facts",
  notes: facts.map((text) => ({ kind: "fact", status: "confirmed", text, quote: text })),
};
console.log(
  JSON.stringify({ type: "result", subtype: "success", structured_output: notes.length > 0 ? { edits } : flushed }),
);
