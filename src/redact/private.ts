const PRIVATE_TAG = /<\s*(\/\s*)?private(\s[^<>]*|\/)?>/gi;

/** Removes `<private>…</private>` spans. They nest, and an unclosed one runs to the end of the text. */
export function dropPrivate(text: string): string {
  const tags = [...text.matchAll(PRIVATE_TAG)];
  const lastClose = tags.findLast((tag) => tag[1])?.index ?? -1;
  let kept = "";
  let from = 0;
  let depth = 0;
  for (const tag of tags) {
    // `<private key path>` is a placeholder, unless something closes it.
    if (tag.index > lastClose && /^\s+\w[^=]*$/.test(tag[2] ?? "")) continue;
    if (depth === 0) kept += text.slice(from, tag.index);
    depth = tag[1] ? Math.max(0, depth - 1) : depth + 1;
    from = tag.index + tag[0].length;
  }
  return depth === 0 ? kept + text.slice(from) : kept;
}
