"""Tables as spreadsheets and Praat save them."""

import datetime
import tracemalloc
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import rhythmlab as rl
from rhythmlab.formats.tables import as_csv


@pytest.fixture
def read(tmp_path):
    def from_text(text, features="^y", encoding="utf-8"):
        (tmp_path / "t.csv").write_bytes(text.encode(encoding))
        return rl.read_table(tmp_path / "t.csv", features)

    return from_text


def column(separator, cells, other="x"):
    rows = [["group", "speaker", "y", "z"]] + [["g", "s", cell, other] for cell in cells]
    return "\n".join(separator.join(row) for row in rows)


@pytest.mark.parametrize(
    "text, expected",
    [
        (column(",", ["1.250", "2.5"]), [1.25, 2.5]),
        (column(",", ["1.250", "2.125", "3"]), [1.25, 2.125, 3]),
        (column(",", ["913", "887.250"], other="0.5"), [913, 887.25]),
        (column(",", ["913", '"1,250.0"']), [913, 1250]),
        (column(";", ["1,250", "2,125"]), [1.25, 2.125]),
        (column("\t", ["13", "1,250"], other="0,5"), [13, 1.25]),
        (column(";", ["913", "1 250"]), [913, 1250]),
    ],
)
def test_a_mark_that_the_table_explains(read, text, expected):
    assert read(text)["y"].tolist() == expected


@pytest.mark.parametrize(
    "text",
    [
        column(",", ["913", '"1,250"']),
        column(",", ["913", '"1,250"'], other="0.5"),
        column(",", ['"2,100"', '"1,250"']),
        column(",", ["913", "1.250"]),
        column("\t", ["13", "1,250"]),
        column(";", ["913", "1.250"], other="0,5"),
        column(";", ["913", "1,250"], other="0,5"),
    ],
)
@pytest.mark.parametrize("features", ["^y", None])
def test_a_mark_that_could_be_either(read, text, features):
    with pytest.raises(rl.RhythmlabError, match=r"t.csv, line \d: y .* or a thousands mark"):
        read(text, features)


@pytest.mark.parametrize(
    "notes", [['"open', "", ""], ['"open', "", '"again'], ['"open', '5"', ""], ['"' + "x" * 2**18]]
)
def test_a_quote_never_swallows_rows(read, notes):
    text = "group,speaker,y,note\n" + "".join(f"g,s,1,{note}\n" for note in notes)
    with pytest.raises(rl.RhythmlabError, match="line 2: a quotation mark is never closed"):
        read(text)


def test_ditto_marks_are_no_quotes(read):
    with pytest.raises(rl.RhythmlabError, match="line 3: a quotation mark is never closed"):
        read('group,speaker,y\ng,s,1\n",s,2\n",t,3\n')


def test_quotes_that_are_in_order(read):
    text = '"group";"speaker";"y";"note"\ng;s;1;"two\nlines; long"\ng;s;2;"Oh" she said\ng;s;3;5"'
    assert read(text)["y"].tolist() == [1, 2, 3]


@pytest.mark.parametrize("encoding", ["utf-16-be", "utf-16-le"])
def test_a_table_from_praat(read, encoding):
    table = read("\ufeffgroup\tspeaker\ty\nʈa\ts\t--undefined--\nʈa\ts\t2\n", encoding=encoding)
    assert table["group"].tolist() == ["ʈa"] * 2 and table["y"].isna().tolist() == [True, False]


def test_lines_that_hold_no_data_are_named(read, caplog):
    text = "Trip\ngroup,speaker,y,\ng,s,1\n# later, perhaps\n,,,sum\nGroup,Speaker,y\ng,t,2\n"
    assert read(text)["y"].tolist() == [1, 2]
    for words in (
        "1 (above the header)",
        "4 (a comment)",
        "5 (cells under no",
        "6 (the header again)",
    ):
        assert words in caplog.text
    with pytest.raises(rl.RhythmlabError, match="line 6 is a second header"):
        read(text.replace("Group,Speaker", "speaker,group"))


@pytest.mark.parametrize(
    "first, second",
    [
        ("North-East", "North East"),
        ("North-East", "North–East"),
        ("K'iche'", "Kʼicheʼ"),
        ("Pagro", "Pagro."),
        ("AB", "ＡＢ"),
        ("Pagro", "Pag\u00adro"),
        ("Pagro", "Pagro\u200e"),
    ],
)
def test_two_spellings_of_a_group_are_refused(read, first, second):
    with pytest.raises(rl.RhythmlabError, match="line 3: group .* further up"):
        read(f"group,speaker,y\n{first},s,1\n{second},t,2\n")


def test_labels_that_differ_in_earnest(read):
    groups = ["+ATR", "-ATR", "1.2", "12", "?", "!", "Mising", "Mísing"]
    assert read("group,speaker,y\n" + "".join(f"{g},s,1\n" for g in groups))["group"].nunique() == 8


def workbook(path, rows, formats=None, **sheets):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell, number_format in (formats or {}).items():
        book.active[cell].number_format = number_format
    for name, own in sheets.items():
        sheet = book.create_sheet(name)
        for row in own:
            sheet.append(row)
    book.save(path)
    return path


HEADER = ["group", "speaker", "y"]


def test_a_second_sheet(tmp_path, caplog):
    rows = [HEADER, ["g", "s", 913], ["g", "s", 1.234]]
    path = workbook(tmp_path / "t.xlsx", rows, key=[["y is in Hz"]], empty=[])
    assert rl.read_table(path)["y"].tolist() == [913, 1.234]
    assert "'key'" in caplog.text and "'empty'" not in caplog.text
    with pytest.raises(rl.RhythmlabError, match="the sheets 'Sheet' and 'more' each have"):
        rl.read_table(workbook(path, rows, more=rows))


def test_a_formula_needs_its_stored_value(tmp_path):
    path = workbook(tmp_path / "t.xlsx", [[*HEADER, "z"], ["g", "s", "=1+1", 3]])
    assert rl.read_table(path, "^z")["z"].tolist() == [3]
    with pytest.raises(rl.RhythmlabError, match=r"line 2: y is the formula =1\+1"):
        rl.read_table(path, "^y")

    def with_value(value):
        with zipfile.ZipFile(path) as old, zipfile.ZipFile(tmp_path / "u.xlsx", "w") as new:
            for name in old.namelist():
                content = old.read(name).replace(b"<v />", b"<v></v>").replace(b"<v/>", b"<v></v>")
                new.writestr(name, content.replace(b"<v></v>", b"<v>%d</v>" % value))
        return rl.read_table(tmp_path / "u.xlsx", "^y")["y"].tolist()

    assert with_value(2) == [2]
    with pytest.raises(rl.RhythmlabError, match="is the formula"):
        with_value(0)  # what a program stores that cannot calculate


def test_a_time_in_a_workbook_is_what_it_shows(tmp_path):
    times = [datetime.time(0, 2), datetime.time(1, 5), datetime.time(0, 2), datetime.time(0, 0, 2)]
    formats = {"C2": "h:mm", "C3": 'hh"."mm', "C4": "mm:ss", "C5": "h:mm:ss"}
    path = workbook(
        tmp_path / "t.xlsx",
        [["group", "speaker", "y_s"]] + [["g", "s", time] for time in times],
        formats,
    )
    assert rl.read_table(path)["y_s"].tolist() == [2, 65, 120, 2]
    workbook(path, [HEADER, ["g", "s", datetime.timedelta(hours=25, minutes=10)]])
    with pytest.raises(rl.RhythmlabError, match="y is 25:10, which Excel has taken for hours"):
        rl.read_table(path, "^y")


def test_a_workbooks_labels_and_remarks(tmp_path, caplog):
    rows = [HEADER, ["g", 1.1, 1.256, None, "ask again"], ["g", 1.1, 2]]
    table = rl.read_table(workbook(tmp_path / "t.xlsx", rows, {"B3": "0.00", "C2": "0.0"}))
    assert table[["speaker", "y"]].values.tolist() == [["1.1", 1.256], ["1.10", 2]]
    assert "2 (cells under no column's name)" in caplog.text


@pytest.mark.parametrize("name", ["Region", "region"])
def test_where_speakers_live_does_not_split_the_analysis(tmp_path, name):
    table = rl.datasets.simulated_table((4, 4))
    regions = {speaker: "NS"[n % 2] for n, speaker in enumerate(table["speaker"].unique())}
    with_regions = table.assign(**{name: table["speaker"].map(regions)})
    (tmp_path / "t.csv").write_bytes(as_csv(with_regions))
    expected = rl.stats(table, "^y1").contrasts["estimate"].tolist()
    for source in (with_regions, tmp_path / "t.csv"):
        assert rl.stats(source, "^y1").contrasts["estimate"].tolist() == pytest.approx(expected)


def test_parts_of_a_token_stay_apart(tmp_path, caplog):
    table = rl.datasets.simulated_table((4, 4))
    (tmp_path / "t.csv").write_bytes(as_csv(table.assign(Region=["cv", "burst"] * 40)))
    assert rl.stats(tmp_path / "t.csv", "^y1").contrasts["region"].tolist() == ["burst", "cv"]
    assert len(rl.stats(table.assign(region=["onset", "end"] * 40), "^y1").contrasts) == 2
    assert "'region' varies within speakers" in caplog.text


def test_only_time_columns_hold_clock_times(read):
    table = read("group,speaker,item,age,end_s\ng,s,1:70,3:11,2:10\ng,s,2:10,4:02,1:00:01.5", None)
    assert table[["item", "age", "end_s"]].values.tolist() == [
        ["1:70", "3:11", 130],
        ["2:10", "4:02", 3601.5],
    ]
    for name, cell in (("y", "3:11"), ("y_s", "1:70")):
        with pytest.raises(rl.RhythmlabError, match=f"{name} is '{cell}'"):
            read(f"group,speaker,{name}\ng,s,{cell}")


def test_signed_numbers_are_written_without_an_apostrophe():
    cells = ["-1.5", "-2e-3", "+4", "-1+1", "-A1", "=1"]
    written = as_csv(pd.DataFrame({"x": cells})).decode().split()[1:]
    assert written == ["-1.5", "-2e-3", "+4", "'-1+1", "'-A1", "'=1"]


@pytest.mark.parametrize("hidden_row, is_refused", [(3, True), (9, False)])
def test_hidden_data_rows_are_ambiguous(tmp_path, hidden_row, is_refused):
    path = workbook(tmp_path / "t.xlsx", [HEADER, ["g", "s", 1], ["g", "t", 2]])
    book = openpyxl.load_workbook(path)
    book.active.row_dimensions[hidden_row].hidden = True
    book.save(path)
    if is_refused:
        with pytest.raises(rl.RhythmlabError, match=r"t.xlsx: .*hidden.*\(3\)"):
            rl.read_table(path)
    else:
        assert rl.read_table(path)["y"].tolist() == [1, 2]


@pytest.mark.parametrize("value", [None, "remark"])
def test_a_cell_in_the_last_column_costs_no_memory_per_row(tmp_path, value):
    path = workbook(tmp_path / "t.xlsx", [HEADER] + [["g", "s", n] for n in range(2000)])
    book = openpyxl.load_workbook(path)
    book.active["XFD1"].value, book.active["XFD1"].number_format = value, "0.00"
    book.save(path)
    tracemalloc.start()
    table = rl.read_table(path)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(table) == 2000 and peak_bytes < 30e6  # padded rows would take 260 MB


def test_mutated_workbooks_are_read_or_raise_an_input_error(tmp_path):
    path = workbook(tmp_path / "t.xlsx", [HEADER, ["g", "s", 1]])
    content, rng = path.read_bytes(), np.random.default_rng(0)
    error_count = 0
    for index in rng.integers(content.index(b"PK\x01\x02"), len(content), 200):
        path.write_bytes(content[:index] + rng.bytes(2) + content[index + 2 :])
        try:
            assert rl.read_table(path)["y"].tolist() == [1]
        except rl.RhythmlabError as error:
            error_count += "t.xlsx" in str(error)
    assert error_count > 20
