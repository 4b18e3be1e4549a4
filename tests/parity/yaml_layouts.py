import io
from datetime import date

import yaml

value = {
    "name": "Zoë",
    "ports": [80, {"tls": True}],
    "env": {},
    "on": date(2024, 3, 9),
    "limits": {"cpu": 0.5},
}
print(yaml.dump(value))
print(yaml.safe_dump(value, sort_keys=False, allow_unicode=True, indent=4, explicit_start=True))
print(
    yaml.safe_dump(value, default_flow_style=True, width=40), yaml.safe_dump(value, default_flow_style=None)
)
out = io.StringIO()
print(yaml.safe_dump("text", out), repr(out.getvalue()))
