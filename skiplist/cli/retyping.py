"""Commands for the user to copy, with the arguments that they have just given."""

import os
import re
import shlex
import sys
from collections.abc import Iterable
from typing import Any

import click

_TYPED = click.core.ParameterSource.COMMANDLINE


def command_line(words: Iterable[str]) -> str:
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    """cmd knows only double quotes. PowerShell and bash take a plain path in those too."""
    quoted = shlex.quote(word)
    is_plain = re.fullmatch(r"(?:[\w @+=:,./*?()#-]|\\(?=[\w.*]))+", word)
    return (
        f'"{word}"'
        if sys.platform == "win32" and is_plain and quoted != word
        else quoted
    )


def labelled(source: str, platform: str) -> str:
    """Return an argument of ``-r`` that has no platform, with one. It may have a version."""
    has_version = source.startswith("@") and not os.path.exists(source)
    return f"{platform}{'' if has_version else '='}{source}"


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
    return command_line([*words, *last, *(["--", *passed_on] if passed_on else [])])
