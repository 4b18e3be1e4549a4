try:
    raise ExceptionGroup("batch", [ValueError("a"), KeyError("b"), ValueError("c")])
except* ValueError as group:
    print(group, group.exceptions)
except* KeyError as group:
    print(repr(group))
