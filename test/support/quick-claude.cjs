// Stands in for `claude -p` where a test needs hundreds of calls and the client is not what it tests.
const fs = require("node:fs");

const prompt = fs.readFileSync(0, "utf8");
const notes = [...prompt.matchAll(/<cwm-note n="(\d+)"[^>]*>\n(.*)/g)];
const facts = [...prompt.matchAll(/FACT: (.+)/g)].map(([, text]) => ({
  kind: "fact",
  status: "confirmed",
  text,
  quote: text,
}));
// Each note goes into two articles, so that half a batch would show.
const edits = ["concepts/left.md", "concepts/right.md"].flatMap((path) => [
  ...(prompt.includes(`\n${path}`) ? [] : [{ op: "create", path, title: "Facts", summary: "What is known." }]),
  ...notes.map(([, n, text]) => ({ op: "add", path, heading: "Known", text, notes: [Number(n)] })),
]);
const output = notes.length > 0 ? { edits } : { title: "Facts", notes: facts };
console.log(JSON.stringify({ type: "result", subtype: "success", structured_output: output }));
