import io

report = io.StringIO()
print("a", 1, sep=": ", file=report)
report.writelines(["é\n", "last"])
report.seek(0)
print(report.readline(), list(report), repr(report.getvalue()))
data = io.BytesIO(b"\x89PNG\r\nrest")
print(data.read(4), data.tell(), io.TextIOWrapper(io.BytesIO(b"a\r\nb"), encoding="utf-8").read().split("\n"))
