import json

for line in [
    '{"ok": true, "n": 1e3}',
    "{'ok': 1}",
    "",
    '{"a": 1} x',
    '["\\u00e9\\ud83d\\ude00"]',
    '{"a": "b',
]:
    try:
        print(json.loads(line))
    except json.JSONDecodeError as error:
        print(error.msg, error.pos, error.lineno, error.colno)
reply = 'Here it is: {"a": [1, 2]} and more'
print(json.JSONDecoder().raw_decode(reply, reply.index("{")))
