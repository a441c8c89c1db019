// How often a push holds the line that a moment needs, and how often it speaks where none does. It needs real wikis.
// A moment is met if a line comes from an article in `needs`. With `needs` empty, any article outside `also` is noise.
// All labels are model-labelled.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { report } from "./measure.mjs";

const GOALS = { file: 0.8, error: 0.6, prompt: 0.55 };
const MAX_NOISE = 0.15;

const readJson = (file) => JSON.parse(fs.readFileSync(file, "utf8"));
const nameOf = (article) => path.basename(article, ".md");

export function measureRecall(data, scratch, cwm) {
  const projectOf = (wiki) => {
    const root = fs.mkdtempSync(path.join(scratch, "recall-"));
    const pages = fs.readdirSync(path.join(data, wiki), { recursive: true }).filter((name) => name.endsWith(".md"));
    for (const page of pages.filter((name) => !name.startsWith("daily"))) {
      fs.mkdirSync(path.dirname(path.join(root, "knowledge", page)), { recursive: true });
      fs.writeFileSync(path.join(root, "knowledge", page), fs.readFileSync(path.join(data, wiki, page)));
    }
    return root;
  };
  const judge = (root, { kind, input, needs, also = [] }) => {
    const { lines } = JSON.parse(cwm(root, ["recall", "--json", `--${kind}=${input}`]).stdout);
    const given = lines.map((line) => nameOf(line.path));
    const isAmong = (articles) => (name) => articles.map(nameOf).includes(name);
    return { kind, isNeed: needs.length > 0, met: given.some(isAmong(needs)), noise: !given.every(isAmong(also)) };
  };

  const t3code = projectOf("wikis/t3code-memory-compiler/knowledge");
  execFileSync("tar", ["xzf", path.join(data, "recall/files.tar.gz"), "-C", t3code]);
  summarize(
    "t3code",
    readJson(path.join(data, "recall/moments.json")).map((moment) => judge(t3code, moment)),
  );
  const others = Object.entries(readJson(new URL("moments.json", import.meta.url))).flatMap(([wiki, moments]) => {
    const root = projectOf(wiki);
    return moments.map((moment) => judge(root, moment));
  });
  summarize("further moments on four wikis", others);
}

function summarize(label, results) {
  for (const [kind, goal] of Object.entries(GOALS)) {
    const needs = results.filter((result) => result.kind === kind && result.isNeed);
    const quiet = results.filter((result) => result.kind === kind && !result.isNeed);
    const met = needs.filter((result) => result.met).length;
    const noise = quiet.filter((result) => result.noise).length;
    report(
      `Pushes at each ${kind}, ${label}`,
      `${met} of ${needs.length} needs met, noise at ${noise} of ${quiet.length}`,
      `≥ ${Math.round(100 * goal)}%, ≤ ${100 * MAX_NOISE}%`,
      met >= goal * needs.length && noise <= MAX_NOISE * quiet.length,
    );
  }
}
