from collections import OrderedDict

cache = OrderedDict()
for key in "abcadb":
    cache[key] = cache.get(key, 0) + 1
    cache.move_to_end(key)
    if len(cache) > 3:
        print("evicted", cache.popitem(last=False))
print(list(cache.items()))
