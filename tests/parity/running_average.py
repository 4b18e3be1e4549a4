def averager():
    total = count = 0
    while (value := (yield total / count if count else None)) is not None:
        total, count = total + value, count + 1
    return count


average = averager()
next(average)
print([average.send(value) for value in (10, 20, 60)])
try:
    next(average)
except StopIteration as stop:
    print(stop.value)
