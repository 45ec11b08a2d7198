"""The docs are checked against the code, and the README's commands are run."""

import json
import os
import re
import shlex
import subprocess

import pytest
import typer

from keyshelf.cli import build_app
from keyshelf.settings import Settings
from tests.running import KEYSHELF, PROJECT, eventually, free_port
from tests.worker.shelf import Shelf

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
SETTINGS = {f"KEYSHELF_{name.upper()}": field for name, field in Settings.model_fields.items()}


def test_every_setting_is_listed_with_its_default():
    rows = dict(
        re.findall(r"^\| `(KEYSHELF_\w+)` \| ([^|]*)", (PROJECT / "docs/settings.md").read_text(), re.M)
    )
    assert rows.keys() == SETTINGS.keys()
    for name, field in SETTINGS.items():
        if isinstance(field.default, str | int | float):
            assert rows[name].strip() == f"`{str(field.default).lower()}`", name


def test_every_command_is_listed_with_its_options():
    table = (PROJECT / "docs/commands.md").read_text().partition("\n## ")[0]
    rows = dict(re.findall(r"^\| `(\w+)([^`]*)`", table, re.M))
    commands = typer.main.get_command(build_app()).commands
    assert rows.keys() == commands.keys()
    for name, command in commands.items():
        options = {option for each in command.params for option in each.opts if option.startswith("--")}
        assert set(re.findall(r"--[\w-]+", rows[name])) == options, name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_settings_that_a_page_names_exist(page):
    text = page.read_text()
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    assert set(re.findall(r"KEYSHELF_(?!TEST_)[A-Z_]*[A-Z]\b", text)) <= SETTINGS.keys()


@pytest.mark.services
def test_the_readmes_commands(tmp_path, library_env):
    """Through a `run` of this environment's, since the real one would install another."""
    shelf = Shelf(tmp_path, library_env | {"KEYSHELF_INDEX": "papers", "KEYSHELF_PORT": str(free_port())})
    (tmp_path / "examples").symlink_to(PROJECT / "examples")
    (tmp_path / "run").write_text(f'#!/bin/sh\nexec {shlex.join(KEYSHELF)} "$@"\n')
    (tmp_path / "run").chmod(0o755)
    os.chdir(tmp_path)
    blocks = re.findall(r"```sh\n(.*?)```", (PROJECT / "README.md").read_text(), re.S)
    lines = [line.partition("  #")[0].strip() for block in blocks for line in block.splitlines()]
    printed = {}
    try:
        for line in lines:
            if line.startswith("./run serve"):
                shelf.start(*shlex.split(line)[1:])
                eventually(lambda: shelf.status()["papers"] == 6)
            elif line != "./run test":
                printed[line] = subprocess.check_output(
                    line, shell=True, text=True, env=os.environ | shelf.env
                )
    finally:
        shelf.close()
    assert "Dragon Scales" in printed['./run search "protein folding" --keyphrase "neural network"']
    [reply] = (json.loads(output) for line, output in printed.items() if line.startswith("curl"))
    assert all(hit["_source"]["keyphrases"] for hit in reply["hits"]["hits"]) and reply["hits"]["hits"]
    assert (tmp_path / "library.bib").read_text().count("\n@") == 5
