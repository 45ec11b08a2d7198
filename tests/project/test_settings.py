import subprocess
import sys
from pathlib import Path

import pytest

from tests.running import run_keyshelf

SHOW = "from keyshelf.settings import load_settings as load; s = load(); print(ascii((s.index, s.exclude)))"


@pytest.mark.parametrize(
    "content",
    [
        "KEYSHELF_INDEX=lab\nKEYSHELF_EXCLUDE=old/,é*\n",
        "\ufeffkeyshelf_index = lab \r\n\r\n# a note\r\nKEYSHELF_EXCLUDE='old/, é*'\r\nKEYSHELF_WORKERS=\r\n",
        'OTHER=1\nexport KEYSHELF_INDEX="lab"\nKEYSHELF_EXCLUDE=old/,é* # a note',
    ],
)
def test_env_files_as_people_save_them(content):
    Path(".env").write_bytes(content.encode())
    assert subprocess.check_output([sys.executable, "-c", SHOW], text=True) == "('lab', ['old/', '\\xe9*'])\n"


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"KEYSHELF_WORKERS=many", "KEYSHELF_WORKERS"),
        (b"KEYSHELF_INDEX=a*", "KEYSHELF_INDEX"),
        ("KEYSHELF_INDEX=lab".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_wrong_setting_is_named(content, said):
    Path(".env").write_bytes(content)
    result = run_keyshelf({}, "stop")
    assert result.returncode == 2 and said in result.stderr and result.stderr.count("\n") == 1
