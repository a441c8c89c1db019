// The link graph as a screen.
import { groupBy } from "../../../../base/lists.ts";
import { route, type ViewPage } from "../../data.ts";
import { articles, button, el, folderOf } from "../dom.ts";
import { type Camera, fitTo, type Steer, steered, watchGestures } from "./camera.ts";
import { type Label, LINE_PX, labelFor, placeLabels } from "./labels.ts";
import { createGraph, type Dot, type Edge, layOut } from "./layout.ts";

/** A dot as it is drawn. */
type Figure = { dot: Dot; label: Label; link: SVGElement; circle: SVGElement; text: SVGElement };

const HUES = 6;
const BUTTON_ZOOM = 1.4;
/** Dots shrink with the layout, so that they never meet, but grow only this far. */
const MAX_DOT_SCALE = 1.2;

function set(element: SVGElement, attributes: Record<string, string | number>): SVGElement {
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  return element;
}

function svg(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]): SVGElement {
  const element = set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
  element.append(...children);
  return element;
}

const groupOf = (page: ViewPage): string => folderOf(page).split("/").slice(0, 2).join("/");

function figureOf(dot: Dot, groups: string[]): Figure {
  const { path, title } = dot.page;
  const label = labelFor(title);
  const lines = label.lines.map((line, place) =>
    svg("tspan", { x: 0, y: (place + 0.5) * LINE_PX - label.height / 2 }, `${line} `),
  );
  const [circle, text] = [svg("circle", {}), svg("text", {}, ...lines)];
  const hue = `hue${Math.min(HUES - 1, groups.indexOf(groupOf(dot.page)))}`;
  const attributes = { href: route({ page: path }), class: hue, "aria-label": title };
  const link = svg("a", attributes, svg("title", {}, title), circle, text);
  return { dot, label, link, circle, text };
}

function drawFigures(figures: Figure[], { scale, x, y }: Camera, size: DOMRect): void {
  const spots = figures.map(({ dot, label }) => ({
    x: dot.x * scale + x,
    y: dot.y * scale + y,
    radius: dot.radius * Math.min(MAX_DOT_SCALE, scale),
    label,
  }));
  const places = placeLabels(spots, size);
  for (const [index, { link, circle, text }] of figures.entries()) {
    const [spot, place] = [spots[index], places[index]];
    if (!spot || !place) continue;
    set(circle, { cx: spot.x, cy: spot.y, r: spot.radius });
    set(text, { transform: `translate(${place.x} ${place.y})` });
    link.classList.toggle("named", place.named);
    link.classList.toggle("crowded", place.crowded);
  }
}

function trace(edges: Edge[], { scale, x, y }: Camera): string {
  const at = (dot: Dot): string => `${(dot.x * scale + x).toFixed(1)} ${(dot.y * scale + y).toFixed(1)}`;
  return edges.map(({ source, target }) => `M${at(source)}L${at(target)}`).join("");
}

/** `refit` goes back to the camera that shows every dot, at whatever size the window has. */
function createCanvas(groups: string[]): { canvas: SVGElement; steer: Steer; refit: () => void } {
  const { dots, edges } = createGraph();
  const figures = dots.map((dot) => figureOf(dot, groups));
  const lines = svg("path", { class: "edges", "stroke-opacity": Math.min(0.3, 4 / Math.sqrt(edges.length)) });
  const lit = svg("path", { class: "edges lit" });
  const links = figures.map(({ link }) => link);
  const canvas = svg("svg", { class: "graph", tabindex: -1, "aria-busy": "true" }, lines, lit, ...links);
  let chosenCamera: Camera | undefined;
  let chosenDot: Dot | undefined;
  const camera = (): Camera => chosenCamera ?? fitTo(dots, canvas.getBoundingClientRect());

  const light = (): void => {
    const own = edges.filter(({ source, target }) => source === chosenDot || target === chosenDot);
    const near = new Set(own.flatMap(({ source, target }) => [source, target]));
    set(lit, { d: trace(own, camera()) });
    for (const { dot, link } of figures)
      link.classList.toggle("faded", !!chosenDot && dot !== chosenDot && !near.has(dot));
  };
  const draw = (to = chosenCamera): void => {
    if (!canvas.isConnected) return;
    chosenCamera = to;
    set(lines, { d: trace(edges, camera()) });
    drawFigures(figures, camera(), canvas.getBoundingClientRect());
    light();
  };
  const steer: Steer = (...gesture) => draw(steered(camera(), ...gesture));
  const refit = (): void => {
    chosenCamera = undefined;
    draw();
  };

  watchGestures(canvas, steer);
  // A dot is chosen by what the reader does, and not by a pointer or focus that is still there after Back.
  for (const type of ["pointermove", "keyup", "pointerleave", "click"]) {
    canvas.addEventListener(type, ({ target }) => {
      chosenDot = type === "click" ? undefined : figures.find(({ link }) => link.contains(target as Node))?.dot;
      light();
    });
  }
  new ResizeObserver(() => draw()).observe(canvas);
  layOut(dots, edges, (settled) => {
    draw();
    set(canvas, { "aria-busy": String(!settled) });
  });
  return { canvas, steer, refit };
}

export function graph(): Node[] {
  if (articles.length === 0) return [el("h1", "Link graph"), el("p.dim", "The wiki has no article yet.")];
  const groups = [...groupBy(articles, groupOf)].sort((a, b) => b[1].length - a[1].length).map(([name]) => name);
  const { canvas, steer, refit } = createCanvas(groups);
  const zoom = (by: number): void => steer(by, { x: canvas.clientWidth / 2, y: canvas.clientHeight / 2 });
  const names = groups.length > HUES ? [...groups.slice(0, HUES - 1), "others"] : groups;
  const legend = names.map((name, place) => el(`span.hue${place}`, name || "top level"));
  return [
    el("h1", "Link graph"),
    el("div.tools", [
      el("p.legend", legend),
      button("+", () => zoom(BUTTON_ZOOM), { "aria-label": "Zoom in" }),
      button("−", () => zoom(1 / BUTTON_ZOOM), { "aria-label": "Zoom out" }),
      button("Fit", refit),
    ]),
    canvas,
  ];
}
