import type { Secret } from "./secret.ts";
import { isPlaceholder } from "./values.ts";

const SHAPES: [string, RegExp][] = [
  [
    "private key",
    /(-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----[\s\S]*?(?:-----END [A-Z0-9 ]{0,50}-----|$))/dg,
  ],
  ["token", /\b((?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|npm_|AIza|AKIA|ASIA|eyJ)[\w.-]{16,})/dg],
  ["URL password", /:\/\/[^\s:/]{0,100}:([^\s/]{1,200})@/dg],
  ["bearer token", /\bBearer ([\w.~+/=-]{16,})/dg],
];

export function findShaped(text: string): Secret[] {
  return SHAPES.flatMap(([kind, pattern]) =>
    [...text.matchAll(pattern)].flatMap((match) => {
      const [start, end] = match.indices?.[1] ?? [0, 0];
      return isPlaceholder(text.slice(start, end)) ? [] : [{ start, end, kind }];
    }),
  );
}
