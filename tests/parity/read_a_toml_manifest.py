import tomllib

manifest = tomllib.loads("""
[package]
name = "demo"  # a comment
released = 2024-03-09T10:00:00Z
keywords = ["a", 'b\\c']

[dependencies]
serde = { version = "1", features = ["derive"] }
log.workspace = true

[[bin]]
size = 1_024
""")
print(manifest)
try:
    tomllib.loads("a = ")
except tomllib.TOMLDecodeError as error:
    print(error)
