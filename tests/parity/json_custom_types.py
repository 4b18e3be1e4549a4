import json
from datetime import date
from decimal import Decimal


class Encoder(json.JSONEncoder):
    def default(self, value):
        return sorted(value) if isinstance(value, set) else super().default(value)


print(json.dumps({"on": date(2024, 1, 2), "price": Decimal("1.10")}, default=str))
print(json.dumps({"ids": {3, 1, 2}}, cls=Encoder))
print(json.loads('{"price": 1.10}', parse_float=Decimal), json.loads('{"a": {"b": 1}}', object_hook=list))
try:
    json.dumps({"on": date(2024, 1, 2)})
except TypeError as error:
    print(error)
