def describe(event):
    match event:
        case {"type": "push", "commits": [first, *rest]}:
            return f"{first} and {len(rest)} more"
        case {"type": "issue" | "pr" as kind, "number": int(number), **extra} if number > 0:
            return f"{kind} {number} {extra}"
        case [x, y]:
            return f"pair {x} {y}"
        case str() | None:
            return "text or nothing"
        case _:
            return "unknown"


for event in [
    {"type": "push", "commits": ["a", "b"]},
    {"type": "pr", "number": 4, "draft": True},
    (1, 2),
    "ab",
    {},
]:
    print(describe(event))
