"""A script's dates become dates in a sheet or a query, and its texts stay texts."""

import datetime

import openpyxl
import pytest

ROW = "[d.date(2024, 2, 3), d.datetime(1999, 1, 2, 3, 4, 5), d.time(1, 2), '2025-06-07']"
STORED = (
    datetime.datetime(2024, 2, 3),
    datetime.datetime(1999, 1, 2, 3, 4, 5),
    datetime.time(1, 2),
    "2025-06-07",
)


@pytest.fixture(scope="module")
def config(shared_home):
    return {"alias": {"put": "excel.write"}, "servers": {"probe": shared_home.probe()}}


@pytest.mark.parametrize(
    "call",
    [
        f"excel.write('a.xlsx', [{ROW}])",
        f"put('a.xlsx', (row for row in [{ROW}]))",
        f"ot.call('xls.write', {{'filepath': 'a.xlsx', 'data': [{ROW}]}})",
    ],
)
def test_a_date_needs_no_flag(agent, shared_home, call):
    agent.text(f"import datetime as d\nexcel.create('a.xlsx', overwrite=True)\n{call}")
    assert list(openpyxl.load_workbook(shared_home.project / "a.xlsx").active.values) == [STORED]


def test_a_time_zone_is_refused(agent):
    call = "excel.write('b.xlsx', [[d.datetime(2024, 1, 1, tzinfo=d.UTC)]], create_if_missing=True)"
    assert "A1: a cell holds no time zone" in agent.error(f"import datetime as d\n{call}")


def test_a_date_can_be_kept_beside_its_pickle(agent):
    agent.text("import datetime as d\not.keep(day=d.date(2024, 2, 3))")
    assert agent.text("day.year") == "2024"


def test_sqlite_gets_a_datetime_in_its_own_form_and_text_as_it_is(agent):
    params = "{'early': d.datetime(2024, 1, 2, 3), 'text': '2024-01-02T04:00:00'}"
    query = (
        f"db.query(\"select '2024-01-02 10:00:00' >= :early as later, :text as text\", 'sqlite://', {params})"
    )
    assert agent.value(f"import datetime as d\n{query}")["rows"] == [
        {"later": 1, "text": "2024-01-02T04:00:00"}
    ]
