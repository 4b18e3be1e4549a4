import yaml

texts = [
    "",
    "yes",
    "1.0",
    "a: b",
    "- a",
    "it's",
    "*.py",
    " pad",
    "two\nlines\n",
    "tab\t",
    "word " * 25 + "end",
    "é " * 30,
]
dumped = yaml.safe_dump(texts)
print(dumped, yaml.safe_load(dumped) == texts)
shared = [1e20, None, b"bytes"]
print(yaml.safe_dump({"a": shared, "b": shared}))
