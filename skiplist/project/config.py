"""``skiplist.yaml``: its fields, and reading it with errors that point at the line."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from skiplist.errors import ConfigError
from skiplist.formats.document import OtherKind
from skiplist.model.entries import Format, Match, Role
from skiplist.system import storage
from skiplist.wording import nearest, some, unknown

if TYPE_CHECKING:
    import yaml

NAME = "skiplist.yaml"
MAX_DEPTH = 20


def _doc(text: str) -> Meta:
    return Meta(description=text)


Guards = Annotated[
    dict[str, list[str]],
    _doc("For each `if` or `except` condition, the platforms where it holds."),
]


class ListConfig(Struct, forbid_unknown_fields=True, frozen=True):
    """One list."""

    path: Annotated[
        str, _doc("The file, or a glob of files, from this file's folder.")
    ] = ""
    variable: Annotated[str, _doc("Needed if the module has several.")] = ""
    match: Annotated[Match | None, _doc("What a pattern is.")] = None
    keys: Annotated[tuple[Role, ...] | None, _doc("The role of each dict level.")] = (
        None
    )
    guards: Guards = {}
    action: Annotated[
        Literal["skip", "xfail"], _doc("xfail: a list of expected failures.")
    ] = "skip"
    versions: Annotated[
        str, _doc("The versions whose results count, such as '<2.15'.")
    ] = ""
    adds_keys: Annotated[
        bool, _doc("The runner also runs this overlay's keys that the base lacks.")
    ] = False
    github: Annotated[
        str, _doc("In place of a path: OWNER/REPO, for its open issues.")
    ] = ""
    labels: Annotated[
        dict[str, list[str]],
        _doc("The labels of the issues that count, each with its platforms."),
    ] = {}
    format: Annotated[
        Format | None, _doc("What the file is, if its name and text do not show it.")
    ] = None

    @property
    def source(self) -> str:
        return f"gh:{self.github}" if self.github else self.path


class PlatformConfig(Struct, forbid_unknown_fields=True, frozen=True):
    """One platform."""

    lists: Annotated[list[str], _doc("The base list, then its overlays.")] = []
    jobs: Annotated[
        list[str], _doc("Globs for the names of result folders and archives.")
    ] = []
    when: Annotated[str, _doc("An environment marker that holds there.")] = ""
    device: Annotated[
        str, _doc("What its generated tests run on, such as xpu, or cpu.")
    ] = ""
    suites: Annotated[
        list[list[str]], _doc("Several bases, each followed by its overlays.")
    ] = []


class LintConfig(Struct, forbid_unknown_fields=True, frozen=True):
    """Which lint rules run."""

    select: Annotated[list[str], _doc("Rules to add to the default ones.")] = []
    ignore: Annotated[list[str], _doc("Rules to turn off.")] = []


class ReasonsConfig(Struct, forbid_unknown_fields=True, frozen=True):
    """The project's own phrases in reasons. They win over the usual meaning of words."""

    defect: Annotated[list[str], _doc("These say that something is wrong.")] = []
    flaky: Annotated[list[str], _doc("These ask for ten passes.")] = []
    deliberate: Annotated[list[str], _doc("These keep an entry, whatever passes.")] = []

    @property
    def by_meaning(self) -> tuple[tuple[str, tuple[str, ...]], ...]:
        return tuple((x, tuple(getattr(self, x))) for x in self.__struct_fields__)


class Config(Struct, forbid_unknown_fields=True, frozen=True):
    """The skip lists of a project, and the platforms that use them."""

    draft: Annotated[
        bool, _doc("It holds guesses that nobody has checked, so none acts.")
    ] = False
    lists: dict[str, str | ListConfig] = {}
    platforms: dict[str, list[str] | PlatformConfig] = {}
    code: Annotated[
        list[str], _doc("Test files and folders whose decorators and rows are entries.")
    ] = []
    decorators: Annotated[
        dict[str, list[str]],
        _doc("The project's own skipping decorators, each with its platforms."),
    ] = {}
    require: Annotated[list[str], _doc("The default for --require.")] = []
    complete: Annotated[
        list[str], _doc("Globs for the result files for which --complete holds.")
    ] = []
    history: Annotated[
        str, _doc("The folder that `record` fills, from this file's folder.")
    ] = ""
    window: Annotated[
        int,
        Meta(ge=1),
        _doc("The days of history that count, back from its newest run."),
    ] = 90
    timeout: Annotated[float, Meta(gt=0), _doc("The default for --timeout.")] = 600
    min_passes: Annotated[
        int, Meta(ge=1), _doc("The fewest passes that any test needs.")
    ] = 1
    guards: Guards = {}
    reasons: ReasonsConfig = ReasonsConfig()
    lint: LintConfig = LintConfig()

    def list_configs(self) -> dict[str, ListConfig]:
        return {
            name: ListConfig(value) if isinstance(value, str) else value
            for name, value in self.lists.items()
        }

    def platform_configs(self) -> dict[str, PlatformConfig]:
        return {
            name: PlatformConfig(value) if isinstance(value, list) else value
            for name, value in self.platforms.items()
        }


def schema() -> dict[str, Any]:
    """The JSON Schema of ``skiplist.yaml``."""
    draft = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return draft | msgspec.json.schema(Config)


def find(folder: Path) -> Path | None:
    """The nearest configuration, at or above a folder."""
    paths = (place / NAME for place in (folder, *folder.parents))
    return next(filter(Path.is_file, paths), None)


def read(path: Path) -> Config:
    data, lines = _parse(path)
    is_own = isinstance(data, dict) and data.keys() & Config.__struct_fields__
    if data and not is_own and path.name != NAME:
        raise OtherKind("YAML that is no skiplist.yaml", path)

    def fail(cause: str, *words: str) -> ConfigError:
        return ConfigError(cause, path, next(filter(None, map(lines.get, words)), None))

    try:
        config = msgspec.convert(data or {}, Config, strict=False)
    except msgspec.ValidationError as error:
        cause, names = _explain(str(error))
        raise fail(cause, *names) from None
    lists, platforms = config.list_configs(), config.platform_configs()
    named = [*config.require, *chain(*config.decorators.values())]
    for guards in (config.guards, *(spec.guards for spec in lists.values())):
        named += [name for names in guards.values() for name in names]
    for name, spec in lists.items():
        named += chain(*spec.labels.values())
        if bool(spec.path) == bool(spec.github):
            raise fail(f"the list {name!r} needs either `path` or `github`", name)
        if spec.labels and sum(x.source == spec.source for x in lists.values()) > 1:
            raise fail(
                f"{spec.source} is in two lists; give one list all the `labels`", name
            )
    for name in named:
        if platforms and name not in platforms:
            raise fail(unknown_platform(name, platforms), name)
    for platform in platforms.values():
        for name in chain(platform.lists, *platform.suites):
            if name not in lists:
                raise fail(unknown("list", name, lists), name)
    for when in filter(None, (platform.when for platform in platforms.values())):
        from packaging.markers import Marker

        if not _parses(Marker, when):
            example = 'an environment marker such as platform_machine == "riscv64"'
            raise fail(f"`when: {when}` is not {example}", when)
    for span in filter(None, (spec.versions for spec in lists.values())):
        from packaging.specifiers import SpecifierSet

        if not _parses(SpecifierSet, span):
            cause = f'`versions: {span}` is not a version range such as "<2.15"'
            raise fail(cause, span)
    return config


def unknown_platform(name: str, known: Collection[str]) -> str:
    """A name is suggested only for a slip of the keys: ``win-bmg`` is not ``bmg``."""

    def letters(text: str) -> list[str]:
        return sorted(filter(str.isalnum, text.lower()))

    hint = nearest(name, (other for other in known if letters(other) == letters(name)))
    add = f"; known: {some(known, 20) or 'none'}; use one, or add it under `platforms`"
    return f"unknown platform {name!r}{hint or add}"


def _parses(parse: Callable[[str], object], text: str) -> bool:
    try:
        parse(text)
    except (ValueError, RecursionError):
        return False
    return True


def _explain(message: str) -> tuple[str, list[str]]:
    """msgspec's complaint in the terms of the file, and the words to point at."""
    cause, _, where = message.partition(" - at ")
    steps = re.findall(r"\w+", where)
    field = ".".join(step for step in steps if not step.isdigit())
    at = f" in `{field}`" if steps else ""
    if found := re.search(r"unknown field `(.*)`", cause):
        structs = {
            "lists": ListConfig,
            "platforms": PlatformConfig,
            "lint": LintConfig,
            "reasons": ReasonsConfig,
        }
        fields = (structs[steps[0]] if steps else Config).__struct_fields__
        return unknown("field", found[1], fields), [found[1]]
    if found := re.search(r"Invalid enum value '(.*)'", cause):
        values = [*chain(*map(get_args, (Match, Role, Format))), "skip", "xfail"]
        return f"invalid value {found[1]!r}{at}{nearest(found[1], values)}", [found[1]]
    cause = cause.replace("object", "mapping").replace("array", "[list]")
    if cause.startswith("Expected `[list]`"):
        at += "; write it as `[A, B]`"
    elif cause.startswith("Expected `mapping`"):
        at += "; write it as `NAME: VALUE`"
    return cause[:1].lower() + cause[1:] + at, steps[::-1]


def _parse(path: Path) -> tuple[Any, dict[str, int]]:
    """The data, and the first line of each word in it.

    Every scalar stays text, so that a platform may be called ``12.4`` or ``no``.
    """
    import yaml

    text = storage.read(path, storage.MIB, ConfigError)
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    lines: dict[str, int] = {}
    depth = 0
    try:
        for event in yaml.parse(text, loader):
            line = event.start_mark.line + 1 if event.start_mark else 0
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise ConfigError(f"nested over {MAX_DEPTH} deep", path, line)
            if isinstance(event, yaml.ScalarEvent):
                lines.setdefault(event.value, line)
        return _build(yaml.compose(text, loader), path, {}), lines
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or getattr(error, "reason", error)
        cause = f"invalid YAML: {problem}"
        raise ConfigError(cause, path, mark and mark.line + 1) from None


def _build(node: yaml.Node | None, path: Path, built: dict[int, Any]) -> Any:
    """Plain values. ``built`` keeps an alias from being expanded once per use."""
    if node is None or isinstance(node.value, str):
        return node and node.value
    if id(node) in built:
        return built[id(node)]
    built[id(node)] = None
    if node.id == "sequence":  # type: ignore[attr-defined]
        built[id(node)] = [_build(child, path, built) for child in node.value]
        return built[id(node)]
    mapping: dict[str, Any] = {}
    for key, child in node.value:
        if key.id != "scalar":
            raise ConfigError("invalid key", path, key.start_mark.line + 1)
        if key.value in mapping:
            cause = f"{key.value!r} is given twice"
            raise ConfigError(cause, path, key.start_mark.line + 1)
        mapping[key.value] = _build(child, path, built)
    merged = mapping.pop("<<", None)
    mapping = (merged if isinstance(merged, dict) else {}) | mapping
    built[id(node)] = {key: value for key, value in mapping.items() if value != ""}
    return built[id(node)]
