import itertools

print(list(itertools.product(["linux", "mac"], [11, 12])), list(itertools.combinations("abc", 2)))
print(["".join(order) for order in itertools.permutations("abc")])
print(list(zip("abcde", itertools.cycle([1, 2]), strict=False)))
