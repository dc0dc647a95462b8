import subprocess
import sys

import pytest

from codewitness import Codewitness
from tests.service.conftest import stack_settings
from tests.service.harness import Served
from tests.support import SHOP

# A request can fit the schema and still name a source that is not allowed, or hold a bad cron line.
CONFIGURATION = """
[checks]
positive_data_acceptance.expected-statuses = ["2xx", "401", "403", "404", "409", "422"]
"""


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_schemathesis_finds_nothing(tmp_path):
    (tmp_path / "schemathesis.toml").write_text(CONFIGURATION)
    with stack_settings("embedded", tmp_path, rate_limit=0) as settings, Served(settings, tmp_path / "log") as service:
        with Codewitness(settings) as witness:
            witness.index(SHOP, project="shop")
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{service.url}/openapi.json", "--checks", "all"]
        command += [
            "--seed",
            "1",
            "--max-examples",
            "15",
            "--no-color",
            "-H",
            f"Authorization: Bearer {service.admin_key}",
        ]
        # Revoking goes last, since it may revoke the key in use.
        for choice in ("--exclude-operation-id", "--include-operation-id"):
            done = subprocess.run([*command, choice, "revoke_key"], cwd=tmp_path, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout[-12_000:] + done.stderr
        assert "Traceback" not in service.server.output
