// Titles beside the dots. A title is wrapped, and is shown only where it covers no dot and no other title.
import { clip } from "../../../../base/text.ts";
import type { Point } from "./camera.ts";

export type Label = { lines: string[]; width: number; height: number };
/** On the screen, in pixels. */
export type Spot = Point & { radius: number; label: Label };
/** `x` and `y` are its middle. */
type Box = Point & { width: number; height: number };

/** As in the style sheet. */
const FONT = '11px system-ui, "Segoe UI", "Noto Sans", sans-serif';
export const LINE_PX = 13;
const LINE = /\S.{0,19}(?:(?=\s|$)|(?<=[-/]))|\S{1,20}/gu;
const MAX_TITLE_CHARS = 100;
const GAP_PX = 3;
/** Around a label, so that two are not read as one. */
const MARGIN_PX = 4;
/** Only so many dots are tried, the best-linked first, so that a large graph still moves smoothly. */
const MAX_TRIED = 150;
/** Above, below, right and left of the dot. */
const SIDES = [
  { dx: 0, dy: -1 },
  { dx: 0, dy: 1 },
  { dx: 1, dy: 0 },
  { dx: -1, dy: 0 },
];

const ruler = document.createElement("canvas").getContext("2d");
if (ruler) ruler.font = FONT;

export function labelFor(title: string): Label {
  const lines = clip(title, MAX_TITLE_CHARS).match(LINE) ?? [""];
  const width = Math.max(...lines.map((line) => ruler?.measureText(line).width ?? 0));
  return { lines, width, height: lines.length * LINE_PX };
}

const touch = (a: Box, b: Box): boolean =>
  Math.abs(a.x - b.x) * 2 < a.width + b.width + GAP_PX && Math.abs(a.y - b.y) * 2 < a.height + b.height + GAP_PX;

/** The places that a label may take, the best first. */
function boxesAround({ x, y, radius, label: { width, height } }: Spot): Box[] {
  const [across, up] = [radius + GAP_PX + width / 2, radius + GAP_PX + height / 2];
  return SIDES.map(({ dx, dy }) => ({ x: x + dx * across, y: y + dy * up, width, height }));
}

/** For each spot, the middle of its label, and whether that place is free. */
export function placeLabels(spots: Spot[], canvas: DOMRect): (Point & { free: boolean })[] {
  const isInSight = ({ x, y, width, height }: Box): boolean =>
    x >= width / 2 && x <= canvas.width - width / 2 && y >= height / 2 && y <= canvas.height - height / 2;
  const taken = spots.map(({ x, y, radius }) => ({ x, y, width: 2 * radius, height: 2 * radius })).filter(isInSight);
  let tried = 0;
  return spots.map((spot) => {
    const boxes = boxesAround(spot).filter(isInSight);
    const mayTry = boxes.length > 0 && tried++ < MAX_TRIED;
    const free = mayTry ? boxes.find((box) => !taken.some((other) => touch(box, other))) : undefined;
    if (free) taken.push({ ...free, width: free.width + 2 * MARGIN_PX, height: free.height + 2 * MARGIN_PX });
    const { x, y } = free ?? boxes[0] ?? spot;
    return { x, y, free: free !== undefined };
  });
}
