"""The templates of reports and scripts."""

from importlib import resources

from jinja2 import Environment, StrictUndefined, Template


def template(name: str) -> Template:
    """In an HTML template, every value is escaped."""
    environment = Environment(
        autoescape=".html" in name, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    source = (resources.files("resources") / "templates" / name).read_text("utf-8")
    return environment.from_string(source)
