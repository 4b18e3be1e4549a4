import yaml

print(list(yaml.safe_load_all("kind: Service\n---\n---\nkind: Pod\n...\n")))
for text in ["a: [1", "a: b: c", "a: *missing", "a: 1\n---\nb: 2", "a: !Ref b", "a: {{ b }}"]:
    try:
        print(yaml.safe_load(text))
    except yaml.YAMLError:
        print("invalid", repr(text))
