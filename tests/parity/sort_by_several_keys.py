from operator import itemgetter

rows = [("web", 3, None), ("API", 3, 1.5), ("db", 10, 0.2), ("cache", 1, None)]
print(sorted(rows, key=lambda row: (-row[1], row[0].casefold())))
print(sorted(rows, key=lambda row: (row[2] is None, row[2] or 0)))
print(sorted(rows, key=itemgetter(1), reverse=True))
print(max(rows, key=itemgetter(1)), min([], default="none"))
