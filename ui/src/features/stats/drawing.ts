import { createElement, type ReactNode } from "react";

const ELEMENTS = ["rect", "line", "polyline", "text"];
const GEOMETRY = ["x", "y", "x1", "y1", "x2", "y2", "dy", "width", "height", "points", "opacity"];

/** The attributes that are kept, with React's names for them. */
const ATTRIBUTES = new Map([
  ...[...GEOMETRY, "fill", "stroke"].map((name) => [name, name] as const),
  ["stroke-width", "strokeWidth"],
  ["text-anchor", "textAnchor"],
  ["font-size", "fontSize"],
]);

export interface Drawing {
  width: number;
  height: number;
  shapes: ReactNode[];
}

/** Rebuilds the engine's SVG from the few elements and attributes that a chart needs. Nothing else gets in. */
export function parseDrawing(svg: string): Drawing {
  const root = new DOMParser().parseFromString(svg, "application/xml").documentElement;
  const shapes = [...root.children]
    .filter(({ localName }) => ELEMENTS.includes(localName))
    .map(({ localName, attributes, textContent }, key) => {
      const kept = [...attributes].filter(({ name, value }) => ATTRIBUTES.has(name) && !/url\(/i.test(value));
      const props = Object.fromEntries(kept.map(({ name, value }) => [ATTRIBUTES.get(name), value]));
      // plotters puts line breaks around a text, and no-break spaces in it that must stay.
      return createElement(
        localName,
        { ...props, key },
        localName === "text" ? textContent?.replaceAll("\n", "") : null,
      );
    });
  return { width: Number(root.getAttribute("width")), height: Number(root.getAttribute("height")), shapes };
}
