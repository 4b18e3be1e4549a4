import heapq

scores = {"a": 0.3, "b": 0.9, "c": 0.5, "d": 0.9}
print(heapq.nlargest(2, scores, key=scores.get), heapq.nsmallest(2, scores.values()))
print(list(heapq.merge([1, 4, 9], [2, 3], [5])))
queue = []
for name, score in scores.items():
    heapq.heappush(queue, (-score, name))
print([heapq.heappop(queue)[1] for _ in scores])
