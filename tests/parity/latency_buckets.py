import bisect

edges, names = [10, 100, 1000], ["fast", "fine", "slow", "awful"]
print([names[bisect.bisect(edges, ms)] for ms in (3, 10, 450, 5000)])
events = [(1, "a"), (5, "b")]
bisect.insort(events, (3, "c"))
print(events, bisect.bisect_left(events, 5, key=lambda event: event[0]))
