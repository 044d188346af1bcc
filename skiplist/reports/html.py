"""One self-contained page. Its script draws a hundred entries at a time, from ``page_data``."""

import jinja2

from skiplist.reports.page_data import PageData
from skiplist.reports.review import Review
from skiplist.wording import count, shown, some, uncited


def report(review: Review) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("skiplist.reports", "page"),
        autoescape=jinja2.select_autoescape(),
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    words = {"count": count, "shown": shown, "some": some, "uncited": uncited}
    template = environment.get_template("page.html")
    page = template.render(review=review, data=PageData(review), **words)
    return page.encode("ascii", "xmlcharrefreplace").decode()
