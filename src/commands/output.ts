// All that cwm prints goes through here, so that no file or model can put control codes on a terminal.
import { styleText } from "node:util";
import type { Env } from "../base/process.ts";
import { oneLine, stripControls } from "../base/text.ts";

type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";
/** A line: plain text, or pieces of which some are styled. */
export type Line = string | (string | { style: Style; text: string })[];
export type Stream = { write: (text: string) => unknown; isTTY?: boolean; columns?: number };
export type Output = {
  print: (lines: Line[]) => void;
  warn: (message: string) => void;
  /** One line on a terminal, which the next output clears. In a pipe there is none. */
  progress: (message: string) => void;
};

export const styled = (style: Style, text: string): { style: Style; text: string } => ({ style, text });

export function createOutput({ stdout, stderr, env }: { stdout: Stream; stderr: Stream; env: Env }): Output {
  let showsProgress = false;
  const progress = (message: string): void => {
    if (!stderr.isTTY || (!message && !showsProgress)) return;
    showsProgress = message !== "";
    stderr.write(`\r\x1b[2K${oneLine(message).slice(0, (stderr.columns || 80) - 1)}`);
  };
  const write = (stream: Stream, lines: Line[]): void => {
    progress("");
    const inColour = Boolean(stream.isTTY) && !env.NO_COLOR;
    stream.write(lines.map((line) => render(line, inColour)).join(""));
  };
  return {
    print: (lines) => write(stdout, lines),
    warn: (message) => write(stderr, [[styled("yellow", "cwm: "), message]]),
    progress,
  };
}

function render(line: Line, inColour: boolean): string {
  const pieces = [line].flat().map((piece) => {
    const text = stripControls(typeof piece === "string" ? piece : piece.text);
    return inColour && typeof piece !== "string" ? styleText(piece.style, text) : text;
  });
  return `${pieces.join("")}\n`;
}
