import base64
import json

encoded = base64.b64encode("# Readme\nnaïve".encode()).decode()
print(encoded, base64.b64decode(encoded[:8] + "\n" + encoded[8:]).decode().splitlines())
claims = base64.urlsafe_b64encode(b'{"sub":"??>"}').rstrip(b"=").decode()
print(claims, json.loads(base64.urlsafe_b64decode(claims + "=" * (-len(claims) % 4))))
print(base64.b32encode(b"abc"), base64.b16encode(b"abc"), base64.b85encode(b"abcd"))
