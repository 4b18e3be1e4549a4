def show(tree, prefix=""):
    for index, (name, children) in enumerate(sorted(tree.items()), 1):
        last = index == len(tree)
        print(prefix + ("└── " if last else "├── ") + name)
        show(children, prefix + ("    " if last else "│   "))


root = {}
for path in ["src/a/x.py", "src/b.py", "README.md", "src/a/y.py"]:
    node = root
    for part in path.split("/"):
        node = node.setdefault(part, {})
show(root)
