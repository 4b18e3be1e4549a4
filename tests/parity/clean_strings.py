line = "  Name:  Ada  LOVELACE \r\n"
key, _, value = line.strip().partition(":")
print(key.lower(), " ".join(value.split()).title(), line.split(None, 1), "a/b/c".rsplit("/", 1))
print("v1.tar.gz".removeprefix("v").removesuffix(".gz"), "a.py".endswith((".py", ".rs")), "7".zfill(3))
print("a\r\nb\n\nc".splitlines(), "Straße".upper(), "a\tb".expandtabs(4), "ab".center(7, "*"))
print("日本語 text".find("text"), "日本語"[::-1], repr("it's"), ascii("é"))
