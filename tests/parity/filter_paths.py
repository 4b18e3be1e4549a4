import fnmatch

paths = ["src/main.rs", "src/lib.rs", "tests/test_a.py", "README.md", "a1.log"]
print(fnmatch.filter(paths, "src/*.rs"), [path for path in paths if fnmatch.fnmatch(path, "*test_?.py")])
print([path for path in paths if fnmatch.fnmatchcase(path, "[!a-z]*")], fnmatch.fnmatch("a1.log", "a[0-9].*"))
