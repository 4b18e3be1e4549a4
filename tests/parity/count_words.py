import re
from collections import Counter

text = "The build failed. The tests didn't run, and the build log is empty."
counts = Counter(re.findall(r"[\w']+", text.lower()))
print(counts.most_common(3), counts.total(), counts["absent"])
print(counts - Counter(the=2, build=5), counts & Counter(["log", "log"]))
