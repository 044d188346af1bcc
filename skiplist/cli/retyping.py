"""Commands for the user to copy, with the arguments that they have just given."""

import shlex
from typing import Any

import click

_TYPED = click.core.ParameterSource.COMMANDLINE


def retype(context: click.Context, name: str, changes: dict[str, Any]) -> str:
    """The command ``name``, with those of the current arguments that it takes.

    ``changes`` are values by the names of the parameters.
    """
    source = context.get_parameter_source
    values = {k: x for k, x in context.params.items() if source(k) is _TYPED} | changes
    group = context.find_root().command
    assert isinstance(group, click.Group)
    command = group.get_command(context, name)
    words, last = ["skiplist", name], list[str]()
    for parameter in command.params if command else ():
        value = values.get(parameter.name or "")
        own = last if parameter.name in changes else words
        for item in filter(None, value if isinstance(value, tuple | list) else [value]):
            if isinstance(parameter, click.Option):
                own.append(parameter.opts[0])
            if item is not True:
                own.append(f"{item:g}" if isinstance(item, float) else str(item))
    passed_on = context.params.get("pytest_args") if name == "verify" else None
    return shlex.join([*words, *last, *(["--", *passed_on] if passed_on else [])])
