from dataclasses import FrozenInstanceError, dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Location:
    path: str
    line: int = 1


here = Location(path="a.py")
print({here: "first"}[Location(path="a.py", line=1)], here)
try:
    here.line = 2
except FrozenInstanceError as error:
    print(error)
