"""The reader of source maps."""

import base64
import json

import pytest

from rammendo.model.source_map import BadSourceMap, Original, SourceMap, inline_map, map_address, offset_of, position_of

# Line 0: column 0 is a.scss 0:0, column 2 is b.scss 16:4, and column 6 has no source. Line 2: b.scss 15:4.
FIELDS = {
    "version": 3,
    "sourceRoot": "../scss",
    "sources": ["a.scss", "b.scss"],
    "sourcesContent": ["p {}"],
    "mappings": "AAAA,ECgBI,I;;CADA",
}


def read(**changed):
    return SourceMap(json.dumps({**FIELDS, **changed}).encode())


def test_a_place_belongs_to_the_stretch_that_starts_before_it_on_its_line():
    found = read()
    assert found.original(0, 1) == Original("../scss/a.scss", 0, 0, "p {}")
    assert found.original(0, 5) == Original("../scss/b.scss", 16, 4)
    assert found.original(2, 9) == Original("../scss/b.scss", 15, 4)
    assert [found.original(*place) for place in ((0, 6), (1, 0), (2, 0), (9, 0))] == [None] * 4
    assert found.sources == ["../scss/a.scss", "../scss/b.scss"]


def test_an_index_map_shifts_each_section():
    found = read(sections=[{"offset": {"line": 3, "column": 10}, "map": FIELDS}])
    assert [found.original(3, 9), found.original(3, 12).line, found.original(5, 1).line] == [None, 16, 15]


def test_the_last_comment_names_the_map_which_may_be_inline():
    data = "data:application/json;charset=utf-8;base64," + base64.b64encode(json.dumps(FIELDS).encode()).decode()
    assert map_address("/*# sourceMappingURL=a.map */p{}/*# sourceMappingURL=b.map*/") == "b.map"
    assert map_address("p{}") is None
    assert inline_map(map_address(f"f()\n//# sourceMappingURL={data}")).original(0, 2).line == 16
    assert inline_map("b.map") is None


@pytest.mark.parametrize(
    "changed",
    [{"version": 2}, {"mappings": "A!"}, {"mappings": "g"}, {"mappings": "AEAA"}, {"mappings": "AA"}, {"sources": 1}],
)
def test_a_damaged_map_is_refused(changed):
    with pytest.raises(BadSourceMap):
        read(**changed)


def test_columns_count_utf_16_units():
    text = "\ufeffa\r\n😀b"
    assert position_of(text, text.index("b")) == (1, 2)
    assert [offset_of(text, *place) for place in ((1, 2), (0, 0), (2, 0), (1, 9))] == [text.index("b"), 1, None, None]
