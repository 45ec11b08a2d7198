"""The `keyshelf` command. Each command imports what it needs when it runs, so that start-up is quick."""

import gc
import os
import sys
from importlib import import_module
from io import TextIOWrapper

import typer

from keyshelf.cli.output import say
from keyshelf.errors import KeyshelfError

COMMAND_MODULES = ["ingest", "search", "web", "read", "keyphrases", "services"]


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Turn a folder of scholarly PDFs into a library, searchable by keyphrase, words and meaning.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in COMMAND_MODULES:
        app.add_typer(import_module(f"keyshelf.cli.{name}").commands)
    return app


def main() -> None:
    # Our matrices are small, and numpy's idle threads would spin on cores that Elasticsearch needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # collecting among the libraries' imports takes a tenth of a short command
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal that isn't UTF-8 can't show every title
    try:
        build_app()(prog_name="keyshelf")
    except KeyshelfError as error:
        say(f"keyshelf: {error}")
        sys.exit(error.exit_status)
    finally:
        gc.freeze()  # and so does the last collection, at exit
