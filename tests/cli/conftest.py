import json
import os
import subprocess

import pytest

from tests.service.harness import COMMAND


class Cli:
    """Runs `codewitness` as a process, on one data folder."""

    def __init__(self, home):
        self.environment = os.environ | {"CODEWITNESS_HOME": str(home)}

    def __call__(self, *arguments, status=0, stdin="", **variables):
        command, environment = [*COMMAND, *map(str, arguments)], self.environment | variables
        done = subprocess.run(command, env=environment, input=stdin, capture_output=True, encoding="utf-8")
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)


@pytest.fixture
def cli(settings):
    return Cli(settings.home)


@pytest.fixture
def shop_cli(shop):
    return Cli(shop.settings.home)
