from typing import Any, Generic, Literal, NamedTuple, TypedDict, TypeVar, get_args, get_type_hints

T = TypeVar("T")
Order = Literal["asc", "desc"]


class Hit(NamedTuple):
    path: str
    score: float = 0.0


class Reply(TypedDict, total=False):
    hits: list[Hit]
    meta: dict[str, Any] | None


class Page(Generic[T]):
    def __init__(self, items: list[T]) -> None:
        self.items = items


print(Reply(hits=Page[Hit]([Hit("a")]).items), get_args(Order), get_type_hints(Hit))
print(isinstance(1, int | None))
