"""The command line: argument parsing over the public API, and exit codes."""

import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

# A command makes many objects that live to its end, so the garbage collector is held back.
COLLECT_AFTER = 1_000_000

_MODULES = {
    "judge": "verify check prune",
    "inspect": "list why export outcomes",
    "edit": "add remove rename init",
    "lint": "lint",
    "record": "record",
}
COMMANDS = {name: home for home, names in _MODULES.items() for name in names.split()}


def run() -> None:
    """The ``skiplist`` program."""
    gc.set_threshold(COLLECT_AFTER)
    # Windows would give pipes and CI logs an old code page.
    is_legacy = sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = "utf-8" if is_legacy else None
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        status = main(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    except OSError as error:
        status = 141 if isinstance(error, BrokenPipeError) else 2
        if status == 2:
            place = error.filename or "output"
            print(f"skiplist: {place}: {error.strerror}", file=sys.stderr)
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    gc.freeze()  # spares the collection at exit
    sys.exit(status)


def main(arguments: list[str]) -> int:
    import click

    from skiplist.errors import SkipListError
    from skiplist.system.storage import undone_on_error
    from skiplist.wording import printable

    class Commands(click.Group):
        """Imports only the command that is run."""

        def list_commands(self, ctx: click.Context) -> list[str]:
            return list(COMMANDS)

        def get_command(self, ctx: click.Context, cmd_name: str) -> Any:
            if home := COMMANDS.get(cmd_name):
                module = import_module(f"{__name__}.{home}")
                return getattr(module, f"{cmd_name}_command")
            return None

    @click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
    @click.version_option(package_name="skiplist")
    def group() -> None:
        """Find the skipped tests that pass again, and remove their skips.

        \b
        Examples:
          skiplist verify --code tests --prune
          skiplist verify skip_list_common.py --prune
          skiplist prune skip_list_common.py -r bmg=junit.xml
        """

    try:
        # Exit 2 means that no list changed, even if only the report could not be written.
        with group.make_context("skiplist", arguments) as context, undone_on_error():
            status = int(group.invoke(context) or 0)
            sys.stdout.flush()
        return status
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except click.ClickException as error:
        error.show()
        return 2
    except SkipListError as error:
        click.echo(f"skiplist: {printable(str(error))}", err=True)
        return 2
