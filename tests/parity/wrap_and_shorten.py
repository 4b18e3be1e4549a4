import textwrap

text = "Pegboard keeps long, well-known tool output out of the context - only the final value comes back."
print(textwrap.fill(text, 32, initial_indent="* ", subsequent_indent="  "))
print(textwrap.shorten(text, 40, placeholder="…"), textwrap.wrap("x" * 25, 10))
print(textwrap.indent(textwrap.dedent("    a\n      b\n\n    c"), "> "))
