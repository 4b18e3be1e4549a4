import csv
import io

rows = [{"name": "Zoë, Z", "score": 1.5, "extra": 1}, {"name": 'the "best"', "score": None}, {"name": "a\nb"}]
out = io.StringIO()
writer = csv.DictWriter(out, ["name", "score"], extrasaction="ignore")
writer.writeheader()
writer.writerows(rows)
print(repr(out.getvalue()))
out = io.StringIO()
csv.writer(out, delimiter=";", quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerow(["a", 1, 2.5])
print(repr(out.getvalue()))
