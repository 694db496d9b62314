"""The template environment: what templates may call, and how text is kept as text."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from ladderboard import __version__, verdicts
from ladderboard_dashboards import charts, formats, leak_formats, links, marks


def render(template: str, **context: object) -> str:
    return formats.visible(_environment().get_template(template).render(context))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters.update(formats.FILTERS | leak_formats.FILTERS, failures=verdicts.failures)
    environment.tests["done"] = lambda check: check is not None and check.status == "done"
    environment.globals.update(
        by_kind=formats.by_kind,
        charts=charts,
        links=links,
        marks=marks.marks,
        marks_among=marks.marks_among,
        tone=marks.tone,
        version=__version__,
    )
    return environment
