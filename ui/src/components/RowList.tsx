// biome-ignore-all lint/a11y: a virtual grid keeps the focus itself, and points at a row by its id.
import {
  type KeyboardEvent,
  type ReactNode,
  type Ref,
  useEffect,
  useEffectEvent,
  useId,
  useImperativeHandle,
} from "react";
import { stepOf, useRowWindow } from "../lib/useRowWindow";

export interface RowListHandle {
  focus(): void;
  reveal(index: number): void;
}

export interface RowListProps {
  label: string;
  count: number;
  rowHeight?: number;
  /** The rows that name a group, by index. They cannot be selected. */
  headings?: ReadonlyMap<number, string>;
  /** -1 for none. */
  selected: number;
  /** Changes when another item is selected, but not when the same one moves. It is then scrolled to. */
  selectedKey: unknown;
  ref?: Ref<RowListHandle>;
  onSelect(index: number): void;
  onClickRow?(index: number): void;
  /** More keys, which act on the selected row. */
  keys?: Record<string, () => void>;
  /** Tells the first row in sight. */
  onScroll?(top: number): void;
  renderRow(index: number): ReactNode;
}

/** A list of any length with one selected row. It is a grid because rows may hold switches. */
export function RowList(props: RowListProps) {
  const {
    label,
    count,
    rowHeight = 28,
    headings,
    selected,
    selectedKey,
    ref,
    onSelect,
    keys,
    onScroll,
    renderRow,
  } = props;
  const id = useId();
  const rows = useRowWindow(count, rowHeight);
  useImperativeHandle(ref, () => ({ focus: () => rows.scroller.current?.focus(), reveal: rows.reveal }));

  const revealSelected = useEffectEvent(() => selected >= 0 && rows.reveal(selected));
  useEffect(() => void revealSelected(), [selectedKey]);
  const reportTop = useEffectEvent((top: number) => onScroll?.(top));
  useEffect(() => reportTop(rows.top), [rows.top]);

  function onKeyDown(event: KeyboardEvent) {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    const step = stepOf(event.key, rows.perPage, count);
    const own = event.target === event.currentTarget ? keys?.[event.key] : undefined;
    if (own) own();
    else if (step && count > 0) {
      const index = Math.max(0, Math.min(count - 1, selected + step));
      rows.reveal(index);
      if (headings?.has(index)) onSelect(index + (step < 0 && index > 0 ? -1 : 1));
      else onSelect(index);
    } else return;
    event.preventDefault();
  }

  return (
    <div
      className="rows scroll"
      ref={rows.scroller}
      role="grid"
      tabIndex={0}
      aria-label={label}
      aria-rowcount={count}
      aria-activedescendant={rows.indexes.includes(selected) ? `${id}-${selected}` : undefined}
      onKeyDown={onKeyDown}
    >
      <div style={rows.spacerStyle}>
        <div style={rows.rowsStyle}>
          {rows.indexes.map((index) =>
            headings?.has(index) ? (
              <div key={index} role="row" aria-rowindex={index + 1}>
                <div className="row-heading" role="rowheader" style={{ height: rowHeight }}>
                  {headings.get(index)}
                </div>
              </div>
            ) : (
              <div
                key={index}
                id={`${id}-${index}`}
                role="row"
                aria-rowindex={index + 1}
                aria-selected={index === selected}
                onClick={() => {
                  onSelect(index);
                  props.onClickRow?.(index);
                }}
              >
                <div className="row" role="gridcell" style={{ height: rowHeight }}>
                  {renderRow(index)}
                </div>
              </div>
            ),
          )}
        </div>
      </div>
    </div>
  );
}

/** The height of a row that holds `.two-lines`. */
export const TALL_ROW = 48;
