import json
from html.parser import HTMLParser


class Page(HTMLParser):
    """What can be read of a page without running it."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.text, self.entries, self.inside = [], "", [], None
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.inside = dict(attributes).get("id")

    def handle_endtag(self, tag):
        self.inside = None

    def handle_data(self, data):
        if self.inside == "data":
            self.entries = json.loads(data)["entries"]
        else:
            self.text += data

    @property
    def rows(self):
        return [json.loads(entry["row"]) for entry in self.entries if "row" in entry]
