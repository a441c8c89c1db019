import { parseLog } from "../../src/wiki/log.ts";

/** The text of one entry; with a `result`, marked as compiled. */
export function entryText(id, note, result = undefined) {
  const text = (mark) =>
    `## 10:00 Entry ${id}\n<a id="${id}"></a><!-- cwm session=s until=u by="Dev One" -->\n${mark}\n- **Fact**: ${note}\n\n<!-- cwm:end ${id} -->\n\n`;
  const [{ hash }] = parseLog("2026-01-01.md", text(""));
  return text(result ? `<!-- cwm:compiled hash=${hash} result=${result} -->\n` : "");
}

/** The source link of a block in `knowledge/concepts/`. */
export const cite = (id, date = "2026-01-01") => `([${date}](../../daily/${date}.md#${id}))`;
