from datetime import UTC, datetime

import pytest

from codewitness.records.schedules import next_run

MONDAY = datetime(2026, 1, 5, 10, 30, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("line", "fires"),
    [
        ("5-5 * * * *", "01-05 11:05"),
        ("05-5/2,7 * * * *", "01-05 11:05"),
        ("59/5 * * * *", "01-05 10:59"),
        ("0 3-3 * * *", "01-06 03:00"),
        ("0 0 * * FRI-5", "01-09 00:00"),
        ("0 0 1 mar-mar *", "03-01 00:00"),
        ("0 22-2 * * *", "01-05 22:00"),
        ("*/20 * * * *", "01-05 10:40"),
        ("@daily", "01-06 00:00"),
    ],
)
def test_a_line_fires_when_cron_would(line, fires):
    assert f"{datetime.fromtimestamp(next_run(line, MONDAY), UTC):%m-%d %H:%M}" == fires
