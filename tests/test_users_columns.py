import pandas as pd
import pytest
from conftest import save, talk

import rhythmlab as rl


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def test_every_column_of_a_manifest_reaches_the_table_as_written(tmp_path, command):
    save(tmp_path / "a.wav")
    (tmp_path / "m.csv").write_text(
        "Path;Language;speaker;Age;item;Rate (Hz);note;duration_s;rec_date;region;empty\n"
        'a.wav;g;s;34;007;4,50;"=1+1, he said";9;2026-01-02;north;\n'
    )
    status, said = command("features", tmp_path / "m.csv", "-o", tmp_path / "f.csv", "--windows", 3)
    assert status == 0 and "'rec_date' as 'user_rec_date'" in said
    row = read(tmp_path / "f.csv").iloc[0]
    assert row["group":"window_s"].to_dict() == {
        **{"group": "g", "speaker": "s", "gender": "", "age": "34", "item": "007"},
        **{"Rate (Hz)": "4,50", "note": "'=1+1, he said", "user_duration_s": "9"},
        **{"user_rec_date": "2026-01-02", "user_region": "north", "empty": "", "window_s": "3"},
    }
    assert float(row["duration_s"]) < 6


def test_the_columns_of_speakers_csv_do_too(tmp_path, caplog):
    save(tmp_path / "g/ann/a.wav")
    save(tmp_path / "g/ben/a.wav", talk(seed=1))
    (tmp_path / "speakers.csv").write_text("speaker,village,day\nann,Dhemaji,1\nann,Dhemaji,2\n")
    table = rl.extract_features(tmp_path, settings={"windows": 3})
    assert table[["village", "day"]].values.tolist() == [["Dhemaji", ""], ["", ""]]
    assert "lists some speakers twice, with different day" in caplog.text


def test_tokens_keep_their_columns(tmp_path):
    save(tmp_path / "a.wav", rl.datasets.syllable(0.06))
    (tmp_path / "m.csv").write_text("file,group,speaker,consonant,place,word\na.wav,g,s,k,hut,ka")
    table = rl.extract_stops(tmp_path / "m.csv")
    assert set(table.filter(regex="conso|place|word").iloc[0].items()) == {
        *[("consonant", "k"), ("place", "velar"), ("user_place", "hut"), ("word", "ka")]
    }


@pytest.fixture
def manifest(small_corpus, tmp_path):
    rows = read(small_corpus)
    rows["file"] = [small_corpus.parent / file for file in rows["file"]]
    rows["style"] = ["$read$", "_told"] * (len(rows) // 2)
    rows["real_name"] = "Secretname"
    rows.to_csv(tmp_path / "m.csv", index=False)
    return tmp_path / "m.csv"


def test_only_the_formulas_columns_reach_the_report(manifest, tmp_path):
    formula = "group * style + est_speech_rate + (1 | speaker)"
    out = tmp_path / "results"
    rl.run(manifest, out, notebooks="1,6", settings={"formula": formula, "windows": 3})
    secret = [p.name for p in out.rglob("*") if p.is_file() and b"Secretname" in p.read_bytes()]
    assert secret == []
    report = (out / "report.html").read_text()
    assert "style = _told" in report and formula in report and "real_name" not in report
    assert {"model_term1.png", "model_term2.png"} <= {p.name for p in (out / "figures").iterdir()}
    assert (
        "With your formula" in report and "That formula was fitted to articulation rate" in report
    )
    plain = pd.read_csv(out / "tables/plain_anova.csv").query("feature == 'est_npvi_v'")
    direct = rl.stats(out / "tables/features.csv", "^est_npvi_v$", formula=formula).anova
    assert list(plain["f"]) == pytest.approx(list(direct["f"]), rel=1e-3)
    again = rl.stats(out / "tables/features.csv", "^(am|fm)_", formula=formula).anova
    assert pd.read_csv(out / "tables/anova.csv")["f"].tolist() == pytest.approx(
        again["f"], rel=1e-4
    )


def test_a_run_names_a_misspelt_column(manifest, tmp_path):
    settings = {"formula": "group + stile + (1 | speaker)", "windows": 3}
    with pytest.raises(rl.RhythmlabError, match="Did you mean 'style'"):
        rl.run(manifest, tmp_path / "results", notebooks="6", settings=settings)


def test_keep_columns_copies_only_the_named_columns(manifest, tmp_path):
    out = tmp_path / "results"
    returned = rl.run(
        manifest, out, notebooks="1", settings={"keep_columns": "Style", "windows": 3}
    )
    columns = set(rl.read_table(out / "tables/features.csv").columns)
    assert columns & {"style", "real_name", "age"} == {"style"} and "real_name" in returned
    with pytest.raises(rl.RhythmlabError, match="keep_columns names 'stile'"):
        rl.check(manifest, settings={"keep_columns": "style, stile"})


@pytest.mark.parametrize(
    "formula, message",
    [
        ("group + est_no_such_measure + (1 | speaker)", "no such column"),
        ("group + vot_s + (1 | speaker)", "no such column"),
        ("group + clipped + (1 | speaker)", "no such column"),
        ("group + window_s + (1 | speaker)", "analysed apart"),
        ("group + log(style) + (1 | speaker)", "needs numbers"),
        ("group + (1 | style)", "no random intercept for speaker"),
        ("group + (file | speaker)", "limit of 60"),
    ],
)
def test_check_refuses_the_formulas_that_run_refuses(manifest, tmp_path, formula, message):
    settings = {"formula": formula, "windows": 3}
    with pytest.raises(rl.RhythmlabError, match=message):
        rl.check(manifest, settings=settings)
    with pytest.raises(rl.RhythmlabError, match=message):
        rl.run(manifest, tmp_path / "results", notebooks="6", settings=settings)


def test_run_accepts_the_original_manifest_headings(manifest, tmp_path):
    read(manifest).rename(columns={"group": "Language", "speaker": "Speaker ID"}).to_csv(
        manifest, index=False
    )
    settings = {"formula": "Language + (1 | `Speaker ID`)", "windows": 3}
    rl.run(manifest, tmp_path / "results", notebooks="6", settings=settings)
    assert set(pd.read_csv(tmp_path / "results/tables/anova.csv")["term"]) == {"group"}
