import json

value = {"name": "Zoë 😀", "tags": ("a", "b"), "empty": {}, "none": None, "ratio": 1e-7, "big": 2**70}
print(json.dumps(value))
print(json.dumps(value, indent=2, sort_keys=True, ensure_ascii=False))
print(json.dumps(value, separators=(",", ":")))
print(json.dumps({1: 1.0, None: True, 2.5: float("inf")}), json.dumps('tab\t"quote"\x00'))
