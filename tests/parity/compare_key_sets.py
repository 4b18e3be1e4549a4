before, after = {"a": 1, "b": 2, "c": 3}, {"b": 2, "c": 4, "d": 5}
print(sorted(after.keys() - before.keys()), sorted(before.keys() ^ after.keys()))
print(sorted(before.items() & after.items()), {"b"} <= set(before), set(before).isdisjoint("xy"))
print({key: (before[key], after[key]) for key in before if key in after and before[key] != after[key]})
print(list(dict.fromkeys([3, 1, 3, 2, 1])), frozenset("a"), set())
