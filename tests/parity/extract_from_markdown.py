import re

page = "# Title\n\nSee [docs](https://example.com/a) and ![logo](l.png).\n\n## Use\n```py\nx = 1\n```\n"
print(re.findall(r"(?<!!)\[([^\]]+)\]\(([^)]+)\)", page))
print([(len(marks), title) for marks, title in re.findall(r"^(#+) (.+)$", page, re.MULTILINE)])
print(re.search(r"```(\w*)\n(.*?)```", page, re.DOTALL).groups())
print(re.split(r"\n(?=#)", page))
