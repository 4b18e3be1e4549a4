import re
from functools import cmp_to_key

tags = ["v1.10.0", "v1.2.3", "v2.0.0", "v1.2.10"]
print(sorted(tags, key=lambda tag: tuple(map(int, tag[1:].split(".")))))
files = ["img12.png", "img2.png", "IMG1.png"]
print(
    sorted(files, key=lambda name: [int(p) if p.isdigit() else p.lower() for p in re.split(r"(\d+)", name)])
)
print(sorted(tags, key=cmp_to_key(lambda a, b: len(a) - len(b) or (a > b) - (a < b))))
