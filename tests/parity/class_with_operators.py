from functools import cached_property, total_ordering


@total_ordering
class Version:
    def __init__(self, text):
        self.text = text

    @cached_property
    def parts(self):
        return tuple(int(part) for part in self.text.split("."))

    @classmethod
    def of(cls, *parts):
        return cls(".".join(map(str, parts)))

    def __eq__(self, other):
        return self.parts == other.parts

    def __lt__(self, other):
        return self.parts < other.parts

    def __repr__(self):
        return f"{type(self).__name__}({self.text!r})"


print(sorted([Version("1.10"), Version.of(1, 9)]), Version("2") >= Version("1.9"))
