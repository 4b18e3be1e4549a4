import urllib.parse

print(urllib.parse.urlencode({"q": "is:open label:bug é", "id": [1, 2]}, doseq=True))
print(urllib.parse.quote("a b/c&d"), urllib.parse.quote("group/project", safe=""))
print(
    [
        urllib.parse.urljoin("https://example.com/docs/a/", link)
        for link in ["../b", "/c", "?p=2", "//example.org"]
    ]
)
