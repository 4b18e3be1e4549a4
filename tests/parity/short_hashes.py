import hashlib

print(hashlib.blake2b(b"record", digest_size=8).hexdigest())
print(hashlib.shake_128(b"record").hexdigest(6))
print(hashlib.md5(b"record", usedforsecurity=False).hexdigest()[:8])
