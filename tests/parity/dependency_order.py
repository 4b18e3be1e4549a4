from collections import deque

needs = {"app": ["db", "log"], "db": ["log", "os"], "log": ["os"], "os": []}
waiting = {name: len(others) for name, others in needs.items()}
ready, order = deque(name for name, count in waiting.items() if not count), []
while ready:
    order.append(ready.popleft())
    for name, others in needs.items():
        if order[-1] in others:
            waiting[name] -= 1
            if not waiting[name]:
                ready.append(name)
print(order, deque(order, maxlen=2))
