from functools import singledispatch


@singledispatch
def outline(value):
    return type(value).__name__


@outline.register
def _(value: dict):
    return {key: outline(child) for key, child in value.items()}


@outline.register(list)
def _(value):
    return [outline(child) for child in value[:1]]


print(outline({"items": [{"id": 1, "score": 0.5}], "next": None}))
