import uuid

name = uuid.uuid5(uuid.NAMESPACE_URL, "https://example.com/a")
print(name, name.version, name.hex[:8], repr(uuid.UUID(int=1)), uuid.UUID(str(name).upper()) == name)
print(uuid.uuid4().version, len({uuid.uuid4() for _ in range(5)}))
