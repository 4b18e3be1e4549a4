import string

title = "Hello, World! (2nd try)"
print("-".join(title.translate(str.maketrans("", "", string.punctuation)).lower().split()))
template = string.Template("$name owes $$${amount} to $other")
print(template.safe_substitute(name="Ada", amount=5), string.capwords("the quick fox"))
print(
    [field for _, field, _, _ in string.Formatter().parse("{a} and {b:>3}")], string.ascii_uppercase[27 % 26]
)
