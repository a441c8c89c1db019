const PRIVATE_TAG = /<\s*(\/\s*)?private(\s[^<>]*|\/)?>/gi;
/** As in `ssh -i <private key path> <private ip>`. */
const PLACEHOLDER = /^\s+(?:ssh |api )?(?:key|ip|token|repo|repository|registry|subnet|host|url|address)\b[^=]*$/i;

/** Removes `<private>…</private>` spans. They nest, and an unclosed one runs to the end of the text. */
export function dropPrivate(text: string): string {
  let kept = "";
  let from = 0;
  let depth = 0;
  for (const tag of findTags(text)) {
    if (depth === 0) kept += text.slice(from, tag.index);
    depth = tag[1] ? Math.max(0, depth - 1) : depth + 1;
    from = tag.index + tag[0].length;
  }
  return depth === 0 ? kept + text.slice(from) : kept;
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
