"""Reading an HTML report without a browser."""

from html.parser import HTMLParser
from urllib.parse import parse_qsl

_VOID = {"meta", "link", "input", "br"}


class Element(dict):
    """Its attributes, with its tag and what it holds."""

    def __init__(self, tag, attributes):
        super().__init__(attributes, tag=tag)
        self.children = []

    def descendants(self):
        for child in self.children:
            if isinstance(child, Element):
                yield child
                yield from child.descendants()

    def pieces(self):
        for child in self.children:
            if isinstance(child, str):
                yield child
            elif child["tag"] not in ("style", "script"):
                yield from child.pieces()

    @property
    def text(self):
        return " ".join(" ".join(self.pieces()).split())

    def values(self, attribute):
        return [each[attribute] for each in self.descendants() if attribute in each]

    def of_class(self, names):
        wanted = set(names.split())
        return [e for e in self.descendants() if wanted <= set(e.get("class", "").split())]

    def of_tag(self, tag):
        return [each for each in self.descendants() if each["tag"] == tag]

    def by_id(self, name):
        (found,) = (each for each in self.descendants() if each.get("id") == name)
        return found

    def link(self, words):
        return next(each for each in self.of_tag("a") if words in each.text)


class Page(Element):
    def __init__(self, source):
        super().__init__("", {})
        self.source = source
        _Builder(self).feed(source)

    def target(self, link):
        return self.by_id(link["href"][1:])

    def cited_by(self, link):
        """The rollouts that a finding's link lists."""
        name = dict(parse_qsl(link["data-view"]))["finding"]
        rows = self.target(link).of_class("rollout")
        return [each for each in rows if name in each["data-rules"].split()]

    @property
    def broken_links(self):
        wanted = {link[1:] for link in self.values("href") if link != "data:,"}
        return {*wanted, *self.values("data-beside")} - {*self.values("id")}


class _Builder(HTMLParser):
    def __init__(self, root):
        super().__init__()
        self.open = [root]

    def handle_starttag(self, tag, attributes):
        element = Element(tag, attributes)
        self.open[-1].children.append(element)
        if tag not in _VOID:
            self.open.append(element)

    def handle_endtag(self, tag):
        assert self.open.pop()["tag"] == tag, f"</{tag}> closes another element"

    def handle_data(self, data):
        self.open[-1].children.append(data)
