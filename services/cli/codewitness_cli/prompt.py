"""The interactive prompt of `codewitness ask`."""

from __future__ import annotations

from collections.abc import Callable

import click
from prompt_toolkit import PromptSession
from prompt_toolkit.auto_suggest import AutoSuggestFromHistory
from prompt_toolkit.history import FileHistory

from codewitness.answer import Record
from codewitness.errors import CodewitnessError
from codewitness.records.database import make_home
from codewitness.settings import Settings
from codewitness_cli.common import print_error


def converse(settings: Settings, ask: Callable[[str], Record], show: Callable[[Record], object]) -> None:
    make_home(settings)
    history = FileHistory(settings.home / "history")
    session: PromptSession[str] = PromptSession("? ", history=history, auto_suggest=AutoSuggestFromHistory())
    click.echo('Ask about the code, as in "who calls main?". The up arrow recalls a question, and Ctrl-D leaves.')
    while True:
        try:
            question = session.prompt().strip()
            if question in ("exit", "quit"):
                return
            if question:
                show(ask(question))
                click.echo()
        except CodewitnessError as error:
            print_error(error)
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
