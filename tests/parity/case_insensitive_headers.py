from collections.abc import Iterable, Mapping, Sequence


class Headers(Mapping):
    def __init__(self, pairs):
        self.pairs = {key.lower(): value for key, value in pairs}

    def __getitem__(self, key):
        return self.pairs[key.lower()]

    def __iter__(self):
        return iter(self.pairs)

    def __len__(self):
        return len(self.pairs)


headers = Headers([("Content-Type", "text/html"), ("ETag", "1")])
print(headers.get("CONTENT-TYPE"), "etag" in headers, {**headers})
print([(isinstance(value, Sequence), isinstance(value, Iterable)) for value in ([], "a", {}, 1)])
