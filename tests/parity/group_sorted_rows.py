from itertools import groupby
from operator import itemgetter

sales = [{"region": r, "total": t} for r, t in [("eu", 5), ("us", 7), ("eu", 2), ("apac", 1), ("us", 4)]]
region = itemgetter("region")
for name, rows in groupby(sorted(sales, key=region), region):
    print(name, sum(row["total"] for row in rows))
print([(char, len(list(run))) for char, run in groupby("aaabccdd")])
