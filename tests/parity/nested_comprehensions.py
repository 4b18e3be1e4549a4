grid = [[1, 2, 3], [4, 5, 6]]
print(
    [cell for row in grid for cell in row if cell % 2], [list(column) for column in zip(*grid, strict=True)]
)
print({index: [cell**2 for cell in row] for index, row in enumerate(grid, 1)})
print([total for row in grid if (total := sum(row)) > 6], total)
print(any(cell > 5 for row in grid for cell in row), sorted({cell % 3 for row in grid for cell in row}))
