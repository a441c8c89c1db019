declare module "*?raw" {
  const text: string;
  export default text;
}

declare module "porter2" {
  export function stem(word: string): string;
}

/** A module and all that it imports, as the text of a script for a browser. */
declare module "*?bundle" {
  const script: string;
  export default script;
}

/** The texts of the files below a folder, by their paths from it. */
declare module "*?folder" {
  const texts: Record<string, string>;
  export default texts;
}

declare module "markdown-it-footnote" {
  export default function footnotes(markdown: import("markdown-it").MarkdownIt): void;
}
