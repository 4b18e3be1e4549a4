from urllib.parse import parse_qs, parse_qsl, unquote, urlparse

url = urlparse("https://user@Example.com:8443/a%20b/c.html?q=caf%C3%A9+au+lait&tag=1&tag=2&empty=#top")
print(url, url.hostname, url.port, unquote(url.path))
print(parse_qs(url.query), parse_qsl(url.query, keep_blank_values=True))
print(url._replace(query="", fragment="").geturl())
