import hashlib

data = "naïve text".encode()
for name in ["md5", "sha1", "sha256", "sha512", "sha3_256", "blake2b", "blake2s"]:
    print(name, hashlib.new(name, data).hexdigest()[:24])
running = hashlib.sha256()
for chunk in (data[:3], data[3:]):
    running.update(chunk)
print(running.digest() == hashlib.sha256(data).digest(), int(hashlib.md5(data).hexdigest(), 16) % 100)
