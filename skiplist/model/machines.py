"""What the name of a platform, a list or a folder shows of a machine."""

import re
from functools import lru_cache

from skiplist.model import devices

SYSTEMS = {
    "Linux": "linux",
    "Windows": "win32",
    "macOS": "darwin",
    "FreeBSD": "freebsd",
    "OpenBSD": "openbsd",
    "NetBSD": "netbsd",
    "AIX": "aix",
    "Solaris": "sunos",
    "Cygwin": "cygwin",
    "Android": "android",
    "iOS": "ios",
}
"""Each operating system, with the start of its ``sys.platform``."""

_SPELLINGS = {name.lower(): name for name in SYSTEMS} | {
    **dict.fromkeys(("win", "win32", "win64", "win10", "win11"), "Windows"),
    **dict.fromkeys(("mac", "macs", "macosx", "osx", "darwin"), "macOS"),
    "sunos": "Solaris",
}
DISTRIBUTIONS = (
    "ubuntu", "debian", "fedora", "centos", "rhel", "redhat", "rockylinux", "almalinux", "suse",
    "sles", "alpine", "gentoo", "nixos", "manylinux", "musllinux",
)  # fmt: skip
"""A machine with such a name runs Linux. A reason with one asks for more than any Linux."""

HARDWARE = re.compile(
    r"arm(?:32|64|v\d\w*)?|aarch64|x86(?:_64)?|x64|amd64|i[36]86|riscv\d*|s390x?|sparc(?:64)?"
    r"|p(?:ower)?pc(?:64(?:le)?)?|mips(?:64)?|loongarch(?:64)?|wasm\d*"
    rf"|(?:rocm|gpu|tpu|{'|'.join(devices.USUAL)})\d*|gfx\d\w*|mi\d{{3}}x?|[abhv][1-9]00|sm_?\d+a?"
)
"""A processor or an accelerator, in lower case."""

_NEGATIONS = frozenset({"not", "non", "no", "except", "only"})


def system_called(word: str) -> str:
    """Return ``Windows`` for ``win32``, and nothing for a word that is no system's name."""
    return _SPELLINGS.get(word.lower(), "")


def system_of(sys_platform: str) -> str:
    """Return the system that has this ``sys.platform``, or nothing if it is unknown."""
    return next(
        (x for x, start in SYSTEMS.items() if sys_platform.startswith(start)), ""
    )


def words_of(name: str) -> list[str]:
    """Split a name into words in lower case: ``win``, ``arc`` for ``win-arc`` or ``WIN_ARC``."""
    return re.findall(r"[^\W_]+", name.lower())


def is_negated(name: str) -> bool:
    """Return whether a name is like ``not_windows``, which may stand for any other machine."""
    return not _NEGATIONS.isdisjoint(words_of(name))


@lru_cache(maxsize=1024)
def systems_in(name: str) -> tuple[str, ...]:
    """Return the systems in a name: ``Windows`` for ``win-arc``, ``Linux`` for ``ubuntu22``."""
    found = []
    for word in () if is_negated(name) else words_of(name):
        stem = word.rstrip("0123456789")
        found.append("Linux" if stem in DISTRIBUTIONS else system_called(stem))
    return tuple(dict.fromkeys(filter(None, found)))


def machines_in(name: str) -> list[str]:
    """Return the words of a name that are a system or hardware: ``rocm`` for ``ROCM_SKIPS``."""
    words = () if is_negated(name) else words_of(name)
    return [word for word in words if system_called(word) or HARDWARE.fullmatch(word)]
