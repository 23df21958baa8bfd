"""The templates of reports and scripts."""

from importlib import resources

from jinja2 import Environment, StrictUndefined, Template


def template(name: str) -> Template:
    """Load a Jinja template. HTML templates are autoescaped."""
    environment = Environment(
        autoescape=".html" in name, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    source = (resources.files("resources") / "templates" / name).read_text("utf-8")
    return environment.from_string(source)
