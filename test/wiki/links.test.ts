import path from "node:path";
import { expect, test } from "vitest";
import { resolverFor } from "../../src/project/graph.ts";
import { listArticles } from "../../src/project/pages.ts";
import { parseArticle } from "../../src/wiki/article.ts";
import { ROOT, wikiOf } from "../commands/mv/support.ts";

const NAMES = "API.md api.md Docs/x.md docs/x.md files/Chart.png files/plan.canvas files/v1.2.md ../attached/spec.pdf";
const wiki = wikiOf(Object.fromEntries(NAMES.split(" ").map((name) => [path.posix.join("knowledge", name), ""])));
const resolve = resolverFor(
  wiki,
  listArticles(wiki).map((name) => path.join(wiki.knowledgeDir, name)),
);

test.each([
  ["[[API]]", "knowledge/API.md"],
  ["[[api]]", "knowledge/api.md"],
  ["[x](../api.md)", "knowledge/api.md"],
  ["[[docs/x]]", "knowledge/docs/x.md"],
  ["[x](../Docs/x.md)", "knowledge/Docs/x.md"],
  ["![[chart.png|200]]", "knowledge/files/Chart.png"],
  ["[[plan.canvas]]", "knowledge/files/plan.canvas"],
  ["[[spec.pdf#page=2]]", "attached/spec.pdf"],
  ["[[v1.2]]", "knowledge/files/v1.2.md"],
  ["[[lost.base]]", undefined],
  ["![x](Chart.png)", undefined],
])("%s leads to %s", (text, file) => {
  const [link] = parseArticle(text).links;
  expect(resolve(path.join(wiki.knowledgeDir, "concepts/a.md"), link)).toBe(file && path.join(ROOT, file));
});
