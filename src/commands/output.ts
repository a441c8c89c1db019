// All that cwm prints goes through here, so that no file or model can put control codes on a terminal.
import { styleText } from "node:util";
import type { Env } from "../base/process.ts";
import { oneLine, stripControls } from "../base/text.ts";

type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";
type Piece = string | { style: Style; text: string };
/** Plain text, or pieces of which some are styled. False is no line, as in `isFull && "It is full."`. */
export type Line = string | Piece[] | false | undefined;
export type Stream = { write: (text: string) => unknown; isTTY?: boolean; columns?: number };
export type Output = {
  print: (lines: Line[]) => void;
  warn: (message: string) => void;
  /** One line on a terminal, which the next output clears. In a pipe there is none. */
  progress: (message: string) => void;
};

export const styled = (style: Style, text: string): Piece => ({ style, text });

/** A line whose first word is styled. */
export const tagged = (style: Style, tag: string, text: string): Line => [styled(style, `${tag} `), text];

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
  if (line === false || line === undefined) return "";
  const pieces = [line].flat().map((piece) => {
    const text = stripControls(typeof piece === "string" ? piece : piece.text);
    return inColour && typeof piece !== "string" ? styleText(piece.style, text) : text;
  });
  return `${pieces.join("")}\n`;
}
