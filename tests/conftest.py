import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import venv
from pathlib import Path

import pytest

CORPUS = Path(__file__).parents[2] / "shared" / "corpus"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "older_python" in item.fixturenames:
            item.add_marker("slow")


@pytest.fixture(scope="session")
def corpus():
    """Real lists and results, kept outside the project."""
    if not CORPUS.is_dir():
        pytest.skip("../shared/corpus is absent")
    return CORPUS


@pytest.fixture(scope="session")
def older_python(tmp_path_factory):
    """A Python with pytest 8, and plugins that do not work beside ours. Load them with -p."""
    folder = tmp_path_factory.mktemp("pytest-8")
    venv.create(folder, symlinks=os.name == "posix")
    python = str(folder / ("bin" if os.name == "posix" else "Scripts") / "python")
    packages = "pytest<9", "flaky", "pytest-forked", "pytest-reportlog", "pytest-retry"
    install = (
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "-q",
        *packages,
    )
    if subprocess.run(install, capture_output=True).returncode:
        pytest.skip("cannot install pytest 8")
    return python


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty current folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def github(monkeypatch):
    """A stand-in for GitHub, to which the real gh sends all its requests."""
    if not shutil.which("gh") or os.name != "posix":
        pytest.skip("needs gh")
    from stand_in import GitHub

    # Not under tmp_path, since the path of a socket has to be short.
    with tempfile.TemporaryDirectory() as folder, GitHub(f"{folder}/socket") as server:
        Path(folder, "config.yml").write_text(f"http_unix_socket: {folder}/socket\n")
        for name in [x for x in os.environ if x.startswith(("GH_", "GITHUB_"))]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("GH_CONFIG_DIR", folder)
        monkeypatch.setenv("GH_TOKEN", "for-the-stand-in")
        monkeypatch.setenv("GH_NO_UPDATE_NOTIFIER", "1")
        monkeypatch.setenv("DO_NOT_TRACK", "1")
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        yield server
        server.shutdown()
        thread.join()


@pytest.fixture
def host(tmp_path):
    """The address of an execnet socket server."""
    command = [sys.executable, "-um", "execnet.script.socketserver", "127.0.0.1:0"]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            port = re.search(r"(\d+)\)", server.stdout.readline())[1]
            yield f"socket=127.0.0.1:{port}"
        finally:
            server.kill()
