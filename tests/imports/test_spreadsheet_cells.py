"""Numbers as a spreadsheet shows them, and so saves them."""

import pytest

KEYS = 'model = "m"\nmetrics = ["score"]'


def table(cells):
    return "problem_id;score\r\n" + "".join(f"{i};{cell}\r\n" for i, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["45%", "12,5\xa0%", "-3%", "0", ""], [0.45, 0.125, -0.03, 0, None]),
        (["$0.03 ", "-$2", "$ 1.5"], [0.03, -2, 1.5]),
        (["0,03 €", "€2"], [0.03, 2]),
        (["Passed", "FAILED"], [1, 0]),
    ],
)
def test_a_formatted_number_keeps_its_value(importer, cells, expected):
    found = importer.add("a.csv", table(cells), KEYS).load().samples
    assert [sample.imported_values["score"] for sample in found] == expected


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        (["45%", "45"], "mixes units"),
        (["$1", "€1"], "mixes units"),
        (["$1,234"], "decimals or thousands"),
        (["$5%"], "not a number"),
        (["%"], "not a number"),
    ],
)
def test_a_doubtful_one_is_refused(importer, cells, said):
    assert said in importer.add("a.csv", table(cells), KEYS).refusal()


def test_excels_plain_csv_is_told_which_type_to_save(importer):
    assert '"CSV UTF-8"' in importer.add("a.csv", table(["€1"]).encode("cp1252"), KEYS).refusal()
