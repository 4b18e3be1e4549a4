values = list(range(10))
first, *middle, last = values
print(first, middle[::3], last, values[-3:], values[::-4], values[20:])
values[2:5] = ["x"]
del values[::3]
print(values, [values[start : start + 2] for start in range(0, len(values), 2)])
for index, (key, (low, high)) in enumerate({"a": (1, 2)}.items()):
    print(index, key, low < 2 <= high)
