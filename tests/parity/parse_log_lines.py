import re

LINE = re.compile(r"^(?P<time>\d\d:\d\d) \[(?P<level>\w+)\] (?P<text>.*?)(?: \((?P<ms>\d+)ms\))?$", re.M)
log = "10:01 [INFO] started\n10:02 [WARN] slow query (1200ms)\nnoise\n10:03 [ERROR] café closed"
for match in LINE.finditer(log):
    print(match.groupdict(), match.span("text"), match.lastgroup)
print(LINE.match("noise"), LINE.search(log))
