rows = [{"name": "api", "p95": 120.456, "ok": True}, {"name": "worker-pool", "p95": 8.0, "ok": False}]
cells = [
    list(rows[0]),
    *([f"{v:.1f}" if isinstance(v, float) else str(v) for v in row.values()] for row in rows),
]
widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
cells.insert(1, ["-" * width for width in widths])
for row in cells:
    print("|", " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)), "|")
