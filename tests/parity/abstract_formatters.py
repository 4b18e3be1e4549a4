from abc import ABC, abstractmethod


class Formatter(ABC):
    @abstractmethod
    def line(self, text): ...
    def render(self, lines):
        return "\n".join(map(self.line, lines))


class Bullets(Formatter):
    def line(self, text):
        return f"- {text}"


print(Bullets().render(["a", "b"]), issubclass(Bullets, Formatter))
try:
    Formatter()
except TypeError:
    print("abstract")
