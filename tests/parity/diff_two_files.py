import difflib

old, new = (
    "host: a\nport: 1\ndebug: no\n".splitlines(True),
    "host: a\nport: 10\ndebug: no\nlog: x\n".splitlines(True),
)
print("".join(difflib.unified_diff(old, new, "old", "new")))
print("".join(difflib.ndiff(old, new)))
