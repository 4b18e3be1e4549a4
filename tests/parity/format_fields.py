name, width, item = "Ada", 8, {"n": 3}
print(f"{name!r:>{width}}|{name:*^9}|{name:.2}|{item['n']=}|{{literal}}|{True}|{None!s:<6}|")
print("{0} {who[n]} {0!r:>7}".format(name, who=item), "{n:03}".format_map(item))
print("%-5s|%5.1f|%03d|%x|%r|%%" % (name, 2.55, 7, 255, name), "%(n)d items" % item)
