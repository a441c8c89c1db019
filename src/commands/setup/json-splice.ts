// Adds and removes one item of a JSON text by offsets, in the style of its neighbours. Removal undoes addition exactly.
import { findNodeAtLocation, type JSONPath, type Node, parseTree } from "jsonc-parser";

function nodeAt(text: string, at: JSONPath): Node | undefined {
  const root = parseTree(text.replace(/^\uFEFF/, " "));
  return root && findNodeAtLocation(root, at);
}

const endOf = (node: Node): number => node.offset + node.length;

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))?.[0] ?? "";
}

/** Sets a new key, or with -1 as the last step appends to an array. Missing objects on the way are made. */
export function insertAt(text: string, at: JSONPath, value: unknown): string {
  const key = at.at(-1);
  const parent = nodeAt(text, at.slice(0, -1));
  if (key === undefined) throw new Error("The JSON text has no top-level value.");
  if (!parent) return insertAt(text, at.slice(0, -1), typeof key === "number" ? [value] : { [key]: value });

  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const name = typeof key === "number" ? "" : `${JSON.stringify(key)}: `;
  const item = (indent: string): string =>
    `\n${name}${JSON.stringify(value, null, unit)}`.replaceAll("\n", eol + indent);
  const last = parent.children?.at(-1);
  if (!last) {
    const indent = indentAt(text, parent.offset);
    const withComments = text.slice(0, endOf(parent) - 1).trimEnd();
    return withComments + item(indent + unit) + eol + indent + text.slice(endOf(parent) - 1);
  }
  const inline = !text.slice(parent.offset, last.offset).includes("\n");
  const added = inline ? ` ${name}${JSON.stringify(value)}` : item(indentAt(text, last.offset));
  return `${text.slice(0, endOf(last))},${added}${text.slice(endOf(last))}`;
}

export function removeAt(text: string, at: JSONPath): string {
  const value = nodeAt(text, at);
  const item = value?.parent?.type === "property" ? value.parent : value;
  const siblings = item?.parent?.children;
  if (!item?.parent || !siblings) return text;
  const [before, after] = [siblings[siblings.indexOf(item) - 1], siblings[siblings.indexOf(item) + 1]];
  const gap = (from: number, to: number): string => commentsIn(text.slice(from, to));
  if (before) return text.slice(0, endOf(before)) + gap(endOf(before), item.offset) + text.slice(endOf(item));
  if (after) return text.slice(0, item.offset) + gap(endOf(item), after.offset) + text.slice(after.offset);
  const [open, close] = [item.parent.offset + 1, endOf(item.parent) - 1];
  return text.slice(0, open) + gap(open, item.offset) + gap(endOf(item), close) + text.slice(close);
}

/** What must stay of the text between two items: nothing, unless it holds a comment; then all but its comma. */
function commentsIn(gap: string): string {
  return gap.includes("/") ? gap.replace(/(\/\/.*|\/\*[\s\S]*?\*\/)|,/g, "$1") : "";
}

export function replaceAt(text: string, at: JSONPath, value: unknown): string {
  const node = nodeAt(text, at);
  return node
    ? text.slice(0, node.offset) + JSON.stringify(value) + text.slice(endOf(node))
    : insertAt(text, at, value);
}
