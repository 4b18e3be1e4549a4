import json
from operator import attrgetter
from types import MappingProxyType, SimpleNamespace

reply = json.loads(
    '{"user": {"name": "Ada"}, "count": 2}', object_hook=lambda pairs: SimpleNamespace(**pairs)
)
print(reply, attrgetter("user.name", "count")(reply), vars(reply.user), getattr(reply, "next", None))
print(dict(MappingProxyType({"a": 1})), hasattr(reply, "user"))
