"""Versions, their releases and their ranges."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from skiplist.errors import ResultsError

if TYPE_CHECKING:
    from packaging.version import Version


@cache
def parse(text: str) -> Version | None:
    """A version without its local part, which has no order. None if unknown."""
    if not text:
        return None
    from packaging.version import InvalidVersion, Version

    try:
        return Version(text.partition("+")[0])
    except InvalidVersion:
        return None


def split_label(label: str) -> tuple[str, str]:
    """``PLATFORM[@VERSION]`` as its two parts."""
    platform, _, version = label.partition("@")
    return platform, version


def checked(text: str) -> str:
    if text and parse(text) is None:
        raise ResultsError(
            f"{text!r} is not a version such as 2.15 or 2.16.0.dev20261029"
        )
    return text


@cache
def within(text: str, versions: str) -> bool | None:
    """Whether a version is in a range; a nightly counts as its release. None if unknown."""
    if not versions:
        return True
    if (version := parse(text)) is None:
        return None
    from packaging.specifiers import SpecifierSet

    spec = SpecifierSet(versions)
    names_nightly = any(s.prereleases or "dev" in s.version for s in spec)
    compared = version if names_nightly else release(version)
    return spec.contains(compared, prereleases=True)


def may_be_within(text: str, versions: str) -> bool:
    """An unknown version may be in any range, so a list is not set aside for it."""
    return within(text, versions) is not False


@cache
def release(version: Version) -> Version:
    """``2.16`` for ``2.16.0.dev1``."""
    return type(version)(version.base_version)
