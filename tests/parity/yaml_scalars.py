import yaml

for (
    text
) in "yes No off ~ null 010 0x1F 0o7 1_000 1:30 1.10 1e3 1.0e+3 -.inf 08 1.2.3 '12' 2024-03-09".split():
    print(text, repr(yaml.safe_load(text)))
print(
    yaml.safe_load("[2024-03-09T10:00:00.5Z, 2024-03-09 10:00:00 -05:30, !!str 1, !!float 1, !!binary aGk=]")
)
print(yaml.safe_load("a: !!set {x}\nb: !!omap [k: 1]\nc: !!str\nd: ''"), yaml.safe_load("# nothing"))
