"""Commands for the user to copy, with the arguments that they have just given."""

from __future__ import annotations

import shlex
from collections.abc import Mapping
from typing import Any

import click
from click.core import ParameterSource


def retype(context: click.Context, name: str, changes: Mapping[str, Any]) -> str:
    """The command ``name``, with those of the current arguments that it takes.

    ``changes`` are values by the names of the parameters.
    """
    given = {
        key: value
        for key, value in context.params.items()
        if context.get_parameter_source(key) is ParameterSource.COMMANDLINE
    }
    values = given | dict(changes)
    group = context.find_root().command
    assert isinstance(group, click.Group)
    command = group.get_command(context, name)
    words, last = ["skiplist", name], list[str]()
    for parameter in command.params if command else ():
        value, own = (
            values.get(parameter.name or ""),
            last if parameter.name in changes else words,
        )
        for item in value if isinstance(value, tuple | list) else [value]:
            if not item:
                continue
            if isinstance(parameter, click.Argument):
                words.append(item)
            elif item is True:
                own.append(parameter.opts[0])
            else:
                own += (
                    parameter.opts[0],
                    f"{item:g}" if isinstance(item, float) else str(item),
                )
    passed_on = context.params.get("pytest_args") if name == "verify" else None
    return shlex.join([*words, *last, *(["--", *passed_on] if passed_on else [])])
