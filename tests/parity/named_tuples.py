from collections import namedtuple

Commit = namedtuple("Commit", "sha author files", defaults=[0])
commits = [Commit._make(line.split("|")) for line in ["a1|Ada|3", "b2|Lin|1"]]
print(commits[0], commits[1]._asdict(), Commit("c3", "Sam")._replace(files=2), Commit._fields)
