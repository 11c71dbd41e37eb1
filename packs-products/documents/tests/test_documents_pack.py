from itertools import pairwise

import pytest


@pytest.mark.parametrize("name", ["guide.md", "手册.DOCX", "a/b.pdf", "limits.xlsx"])
def test_a_manual_is_filed_as_a_document(pack, name):
    filing = pack("documents").call("hub_file_under", name=name)
    assert (filing.is_document, filing.part) == (True, name)


def test_a_picture_is_of_no_use(pack):
    assert pack("documents").call("hub_file_under", name="logo.png") is None


def test_versions_and_dates_are_ordered_by_their_numbers_and_other_names_not_at_all(pack):
    def order(name):
        return pack("documents").call("hub_name_build", name=name).order

    rising = ["v1", "1.9", "1.10-beta2", "1.10rc1", "release-1.10", "1.10.1", "2026-01-05"]
    assert all(order(a) < order(b) for a, b in pairwise(rising))
    assert [order(name) for name in ("staging", "3f9a2c1", "1234567", "春季版")] == [()] * 4
