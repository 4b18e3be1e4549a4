import hashlib
import json
from collections import Counter

records = [{"id": n, "team": f"t{n * 7 % 13}", "score": n * 37 % 101 / 4} for n in range(5000)]
text = json.dumps(records)
loaded = sorted(json.loads(text), key=lambda record: (-record["score"], record["id"]))
print(len(text), hashlib.sha1(text.encode()).hexdigest(), loaded[:2])
print(Counter(record["team"] for record in loaded).most_common(3))
