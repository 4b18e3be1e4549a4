from collections import defaultdict

issues = [{"id": 1, "labels": ["bug", "ui"]}, {"id": 2, "labels": []}, {"id": 3, "labels": ["bug"]}]
by_label = defaultdict(list)
for issue in issues:
    for label in issue["labels"] or ["none"]:
        by_label[label].append(issue["id"])
print(by_label)
print({label: len(ids) for label, ids in sorted(by_label.items())})
