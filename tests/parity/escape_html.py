import html

print(html.escape("<a href=\"x\">Tom & 'Jerry'</a>"), html.escape('"<"', quote=False))
print(ascii(html.unescape("&lt;p&gt;caf&eacute;&nbsp;&#8212;&#x1F600; &amp;amp; &bogus;")))
