const PRIVATE_TAG = /<\s*(\/\s*)?private(\s[^<>]*|\/)?>/gi;
/** As in `ssh -i <private key path> <private ip>`. */
const PLACEHOLDER = /^\s+(?:ssh |api )?(?:key|ip|token|repo|repository|registry|subnet|host|url|address)\b[^=]*$/i;

export const dropPrivate = (text: string): string => cutPrivate(text).kept;

/** Parts a text from its `<private>…</private>` spans. They nest, and an unclosed one runs to the end of the text. */
export function cutPrivate(text: string): { kept: string; spans: string[] } {
  const cut = { kept: "", spans: [] as string[] };
  let from = 0;
  let depth = 0;
  const takeUpTo = (end: number): void => {
    if (depth === 0) cut.kept += text.slice(from, end);
    else cut.spans.push(text.slice(from, end));
  };
  for (const tag of findTags(text)) {
    takeUpTo(tag.index);
    depth = tag[1] ? Math.max(0, depth - 1) : depth + 1;
    from = tag.index + tag[0].length;
  }
  takeUpTo(text.length);
  return cut;
}

/** A placeholder is no tag, unless something closes it. */
function findTags(text: string): RegExpExecArray[] {
  const tags: RegExpExecArray[] = [];
  let closes = 0;
  for (const tag of [...text.matchAll(PRIVATE_TAG)].reverse()) {
    if (tag[1] || closes > 0 || !PLACEHOLDER.test(tag[2] ?? "")) tags.push(tag);
    closes = tag[1] ? closes + 1 : Math.max(0, closes - 1);
  }
  return tags.reverse();
}
