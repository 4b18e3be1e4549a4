from html.parser import HTMLParser


class Page(HTMLParser):
    def __init__(self):
        super().__init__()
        self.links, self.words, self.hidden = [], [], False

    def handle_starttag(self, tag, attrs):
        self.hidden = tag == "script"
        if tag == "a":
            self.links.append(dict(attrs))

    def handle_endtag(self, tag):
        self.hidden = False

    def handle_data(self, data):
        if not self.hidden:
            self.words += data.split()


page = Page()
page.feed('<p>Q&amp;A <A HREF="/a?x=1&amp;y" download>one</A><br/><script>a<b</script><!-- c -->end</p>')
print(page.links, page.words)
