import pprint

reply = {
    "items": [{"id": n, "title": f"Issue number {n}", "labels": ["bug", "needs-triage"]} for n in range(2)],
    "count": 2,
}
pprint.pprint(reply, width=60)
print(pprint.pformat(reply, depth=1, sort_dicts=False))
print(pprint.pformat(list(range(30)), width=40, compact=True))
