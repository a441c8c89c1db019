import { type Line, styled } from "./output.ts";

export function colourDiff(diff: string): Line[] {
  const styles = { "+": "green", "-": "red", "@": "cyan" } as const;
  return diff.split("\n").map((line, index) => {
    const style = index < 2 ? "bold" : styles[line.charAt(0) as keyof typeof styles];
    return style ? [styled(style, line)] : line;
  });
}
