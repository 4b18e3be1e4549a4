calls = 0


def counter(step=1, /):
    count = 0

    def advance():
        nonlocal count
        global calls
        count, calls = count + step, calls + 1
        return count

    return advance


by_two = counter(2)
print(by_two(), by_two(), calls, [add(1) for add in [lambda x, n=n: x + n for n in range(3)]])
for candidate in range(3):
    if candidate > 5:
        break
else:
    print("not found")
