class Step:
    def __init__(self, name):
        self.name = name

    def __enter__(self):
        print("begin", self.name)
        return self

    def __exit__(self, kind, error, traceback):
        print("end", self.name, kind and kind.__name__)
        return kind is KeyError


with Step("outer") as outer, Step("inner"):
    print({}[outer.name])
print("carried on")
