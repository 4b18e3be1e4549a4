from enum import Enum, Flag, IntEnum, StrEnum, auto


class State(Enum):
    OPEN = "open"
    CLOSED = "closed"


class Level(IntEnum):
    LOW = 1
    HIGH = 2


class Kind(StrEnum):
    BUG = auto()


class Access(Flag):
    READ = auto()
    WRITE = auto()


print(State("open"), State["CLOSED"].value, list(State), max(Level).name, f"{Level.LOW} {Kind.BUG}")
print(Access.READ | Access.WRITE, Access.READ in ~Access.WRITE)
try:
    State("merged")
except ValueError as error:
    print(error)
