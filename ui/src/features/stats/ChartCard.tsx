import { type KeyboardEvent, type PointerEvent, useMemo, useState } from "react";
import type { Chart, ChartSpot } from "../../api/generated";
import { type Drawing, parseDrawing } from "./drawing";

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

export function ChartCard({ chart }: { chart: Chart }) {
  const { title, keys, svg, spots } = chart;
  const drawing = useMemo(() => parseDrawing(svg), [svg]);
  const [active, setActive] = useState(-1);
  const spot = spots[active];

  function point({ currentTarget, clientX, clientY }: PointerEvent) {
    const box = currentTarget.getBoundingClientRect();
    const scale = drawing.width / box.width;
    const [x, y] = [(clientX - box.left) * scale, (clientY - box.top) * scale];
    setActive(
      spots.findIndex((at) => x >= at.x && x <= at.x + at.width && y >= at.y && y <= at.y + at.height),
    );
  }

  function step(event: KeyboardEvent) {
    const by = STEPS[event.key];
    if (!by) return;
    event.preventDefault();
    setActive(Math.max(0, Math.min(spots.length - 1, active + by)));
  }

  return (
    <section className="card chart" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {keys.length > 1 &&
          keys.map(({ label, ink }) => (
            <span key={label} className="caption chart-key">
              <i data-ink={ink} />
              {label}
            </span>
          ))}
      </header>
      <div className="chart-plot">
        <svg
          viewBox={`0 0 ${drawing.width} ${drawing.height}`}
          role="img"
          aria-label={`${title}. The arrow keys step through its values.`}
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard reads what hovering shows.
          tabIndex={0}
          onPointerMove={point}
          onPointerLeave={() => setActive(-1)}
          onKeyDown={step}
          onBlur={() => setActive(-1)}
        >
          {spot && (
            <rect x={spot.x} y={spot.y} width={spot.width} height={spot.height} rx={3} fill="var(--hover)" />
          )}
          {drawing.shapes}
        </svg>
        <div aria-live="polite">{spot && <Readout chart={chart} spot={spot} drawing={drawing} />}</div>
      </div>
    </section>
  );
}

function Readout({ chart, spot, drawing }: { chart: Chart; spot: ChartSpot; drawing: Drawing }) {
  const across = (x: number) => `calc(${(100 * x) / drawing.width}% + 6px)`;
  const isRow = spot.width > drawing.width / 2;
  const isLeft = spot.x < drawing.width / 2;
  // Beside a column, on the side with more room, and under a row.
  const place = isRow
    ? { top: `${(100 * (spot.y + spot.height)) / drawing.height}%`, right: 0 }
    : {
        top: 8,
        ...(isLeft ? { left: across(spot.x + spot.width) } : { right: across(drawing.width - spot.x) }),
      };
  return (
    <div className="menu readout" role="tooltip" style={place}>
      <strong>{spot.label}</strong>
      {chart.keys.map(({ label, ink }, index) => (
        <p key={label} className="chart-key">
          <i data-ink={ink} />
          <span className="muted">{label}</span>
          <span className="push figures">{spot.values[index]}</span>
        </p>
      ))}
    </div>
  );
}
