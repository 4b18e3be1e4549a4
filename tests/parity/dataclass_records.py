from dataclasses import asdict, astuple, dataclass, field, fields, replace


@dataclass(order=True)
class Task:
    priority: int
    title: str = field(compare=False)
    tags: list[str] = field(default_factory=list)

    def __post_init__(self):
        self.title = self.title.strip()


tasks = sorted([Task(2, " write "), Task(1, "plan", ["a"])])
print(tasks, asdict(tasks[0]), astuple(tasks[1]))
print(replace(tasks[0], priority=9), [each.name for each in fields(Task)])
