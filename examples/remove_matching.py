"""Remove, from every list of a project, the entries whose reason mentions some text.

python remove_matching.py vectors "sparse input"           prints the patch
python remove_matching.py vectors "sparse input" --write   applies it
"""

import argparse
import sys

import skiplist


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("project", help="a skiplist.yaml, or its folder")
    parser.add_argument("text", help="what the reason says, in any letter case")
    parser.add_argument("--write", action="store_true", help="save the edit")
    options = parser.parse_args()
    if not options.text.strip():
        parser.error("an empty text would select every entry")

    project = skiplist.Project.load(options.project)
    entries = [
        entry
        for entry in project.entries
        if options.text.lower() in entry.reason.lower() and not entry.keep
    ]
    edited = project.remove(entries)
    print(edited.diff(), end="")
    if options.write:
        edited.save()
    done = "removed" if options.write else "selected; --write removes them"
    print(f"{len(entries)} {done}", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except skiplist.SkipListError as error:
        sys.exit(str(error))
