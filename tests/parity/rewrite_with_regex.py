import re

print(re.sub(r"(?<!^)(?=[A-Z])", "_", "maxResultCount").lower())
print(re.sub(r"_(\w)", lambda match: match[1].upper(), "max_result_count"))
print(re.sub(r"(?P<y>\d{4})-(\d\d)-(\d\d)", r"\3/\2/\g<y>", "due 2024-03-09"))
print(re.subn(r"\s+", " ", " a \t b\n\nc "), re.sub("a", "-", "banana", count=2))
print(re.sub(r"\x1b\[[0-9;]*m", "", "\x1b[31mred\x1b[0m"), re.escape("a.b*c (d)"))
