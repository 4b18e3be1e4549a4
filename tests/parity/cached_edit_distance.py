from functools import lru_cache, partial


@lru_cache(maxsize=None)
def distance(a, b):
    if not a or not b:
        return len(a + b)
    return min(distance(a[1:], b) + 1, distance(a, b[1:]) + 1, distance(a[1:], b[1:]) + (a[0] != b[0]))


print(sorted(["sitting", "mitten", "kitchen"], key=partial(distance, "kitten")), distance.cache_info())
