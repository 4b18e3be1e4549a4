import copy
from collections import ChainMap


def merge(base, changes):
    merged = copy.deepcopy(base)
    for key, value in changes.items():
        merged[key] = merge(merged.get(key, {}), value) if isinstance(value, dict) else value
    return merged


defaults, mine = {"db": {"host": "a", "port": 1}, "debug": False}, {"db": {"port": 2}, "name": "x"}
print(merge(defaults, mine), defaults)
print(defaults | mine, {**mine, **defaults}, dict(ChainMap(mine, defaults)))
print(copy.copy(defaults)["db"] is defaults["db"])
