"""Run each file with its skips as a -k expression: python run_tests.py linux"""

import importlib
import subprocess
import sys
from pathlib import Path

from skip_list_common import skip_dict


def main(platform):
    overlay = importlib.import_module(f"skip_list_{platform}").skip_dict
    status = 0
    for file, patterns in skip_dict.items():
        skipped = [*(patterns or ()), *overlay.get(file, ())]
        expression = " and ".join(f"not {pattern}" for pattern in skipped)
        command = [sys.executable, "-m", "pytest", "-q", file, "-k", expression]
        status |= subprocess.call(command, cwd=Path(__file__).parent)
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
