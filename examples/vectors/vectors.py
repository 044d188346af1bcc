"""A tiny library, with a few bugs left in for the skip lists to cover."""

import os


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def norm(values):
    return dot(values, values) ** 0.5


def mean(values):
    return sum(values) / len(values)


def median(values):
    return sorted(values)[len(values) // 2]


def to_text(values):
    return os.linesep.join(map(str, values))


def file_name(folder, name):
    return os.path.normcase(os.path.join(folder, f"{name}.txt"))
