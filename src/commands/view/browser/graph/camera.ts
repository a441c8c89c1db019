// Which part of the graph is in sight, and the gestures that change it.

export type Point = { x: number; y: number };
/** A point of the layout is drawn at `point * scale + shift`. */
export type Camera = Point & { scale: number };
/** Zooms `by` a factor around a point, and moves that point by `shift`. */
export type Steer = (by: number, at: Point, shift?: Point) => void;

const MARGIN_PX = 45;
const MAX_FITTED_SCALE = 2;
const MIN_SCALE = 0.02;
const MAX_SCALE = 12;
/** A pointer that moves less than this is clicking. */
const DRAG_PX = 4;
const WHEEL_PX_PER_DOUBLING = 400;
/** A pinch on a touchpad comes as a wheel with the control key, in far smaller steps. */
const PINCH_PX_PER_DOUBLING = 70;
const MAX_WHEEL_DOUBLINGS = 0.5;
const WHEEL_LINE_PX = 30;

export function fitTo(points: Point[], { width, height }: DOMRect): Camera {
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  const scale = Math.min(
    MAX_FITTED_SCALE,
    (width - 2 * MARGIN_PX) / (right - left),
    (height - 2 * MARGIN_PX) / (bottom - top),
  );
  return { scale, x: (width - (left + right) * scale) / 2, y: (height - (top + bottom) * scale) / 2 };
}

export function steered({ scale, x, y }: Camera, wanted: number, at: Point, shift: Point = { x: 0, y: 0 }): Camera {
  const by = Math.min(MAX_SCALE, Math.max(MIN_SCALE, scale * wanted)) / scale;
  return { scale: scale * by, x: at.x + (x - at.x) * by + shift.x, y: at.y + (y - at.y) * by + shift.y };
}

const distance = (a: Point, b: Point): number => Math.hypot(a.x - b.x, a.y - b.y);

/** A drag moves the graph, wherever it starts. The wheel and a pinch zoom. */
export function watchGestures(canvas: SVGElement, steer: Steer): void {
  const pointers = new Map<number, Point>();
  let dragged = false;
  const pointOf = ({ clientX, clientY }: MouseEvent): Point => {
    const { left, top } = canvas.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  };
  canvas.addEventListener("pointerdown", (event) => {
    if (event.isPrimary) pointers.clear();
    dragged = pointers.size > 0;
    pointers.set(event.pointerId, pointOf(event));
  });
  canvas.addEventListener("pointermove", (event) => {
    const [from, to] = [pointers.get(event.pointerId), pointOf(event)];
    if (!from || event.buttons !== 1 || (!dragged && distance(from, to) < DRAG_PX)) return;
    dragged = true;
    // The click that ends a drag now goes to the canvas, and not to a dot.
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, to);
    const other = [...pointers.values()].find((point) => point !== to);
    if (other) steer(distance(other, to) / (distance(other, from) || 1), other);
    else steer(1, to, { x: to.x - from.x, y: to.y - from.y });
  });
  for (const type of ["pointerup", "pointercancel"] as const) {
    canvas.addEventListener(type, ({ pointerId }) => pointers.delete(pointerId));
  }
  canvas.addEventListener("dragstart", (event) => event.preventDefault());
  canvas.addEventListener("click", (event) => dragged && event.detail > 0 && event.preventDefault());
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    steer(2 ** doublingsOf(event), pointOf(event));
  });
}

function doublingsOf({ deltaY, deltaMode, ctrlKey }: WheelEvent): number {
  const pixels = deltaMode === WheelEvent.DOM_DELTA_PIXEL ? deltaY : deltaY * WHEEL_LINE_PX;
  const doublings = -pixels / (ctrlKey ? PINCH_PX_PER_DOUBLING : WHEEL_PX_PER_DOUBLING);
  return Math.min(MAX_WHEEL_DOUBLINGS, Math.max(-MAX_WHEEL_DOUBLINGS, doublings));
}
