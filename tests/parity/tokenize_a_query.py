import re

TOKEN = re.compile(
    r"""
    (?P<number>\d+(?:\.\d+)?)   # 3 or 3.5
  | (?P<text>"[^"]*")
  | (?P<word>[^\W\d]\w*)
  | (?P<operator>[<>=!]=?)
    """,
    re.VERBOSE | re.IGNORECASE,
)
print([(match.lastgroup, match.group()) for match in TOKEN.finditer('größe >= 3.5 AND name != "a b"')])
print(bool(re.fullmatch(r"(\w+) \1", "go go")), re.findall(r"\bTODO\b", "todo TODOs TODO:", re.I))
