"""One self-contained page: entries by platform, with the evidence behind each cell."""

import time

import jinja2

from skiplist.reports.review import Review, grouped
from skiplist.wording import shown

_DAY = 86_400


def report(review: Review) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("skiplist.reports", "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    now = time.time()
    order = list(review.report.counts)
    ranked = sorted(
        review.report._rulings,
        key=lambda j: (order.index(j.verdict), review.is_silent(j)),
    )
    return environment.get_template("page.html").render(
        review=review,
        groups=grouped(ranked),
        removed={j.entry for j in review.removed},
        shown=shown,
        age=lambda date: f"{max(now - date, 0) // _DAY:,.0f} d" if date else "",
    )
