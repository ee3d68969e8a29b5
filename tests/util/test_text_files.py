import gzip

import pytest

from rammendo.util.errors import UsageError
from rammendo.util.text_files import decode

# Short and messy texts. On most of them, charset_normalizer's own first choice is wrong in some encoding.
TEXTS = [
    "",
    "café.fr\n",
    "p città\n",
    "https://a.example/€5\n",
    "https://a.example/ÅÄÖ\n",
    "a.example/ÅÄÖ;°C\n",
    "# ™ ™\nb.example\n",
    'reason = "È ÅÄÖ"\n',
    '{"reply": "<meta charset=\\"windows-1252\\"> Caffè “Più” – ½"}\n',
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", TEXTS)
def test_a_short_file_reads_as_it_was_typed(text, encoding):
    assert decode(text.replace("\n", "\r\n").encode(encoding), "f") == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be"])
def test_other_scripts_read_as_they_were_typed(encoding):
    text = "# ═══ 网站列表 ☕\nhttps://пример.example/日本語\n"
    assert decode("中文".encode("utf-16"), "f") == "中文"
    assert decode(gzip.compress(text.encode(encoding)), "f") == text


def test_one_accent_at_the_end_of_a_long_file_counts():
    text = "https://a.example/page\n" * 1000 + "https://a.example/é\n"
    assert decode(text.encode("cp1252") + b"\x1a\0\0", "f") == text


@pytest.mark.parametrize(
    "content",
    [
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01",
        "a.example/、。\n\n".encode("shift_jis"),
        "a.example/é\n".encode("utf-8-sig") + "b.example/é\n".encode("cp1252"),
        "a.example\n".encode("utf-16")[:-1],
        b"name,url\nAcme\0,a.example\n\n",
    ],
)
def test_what_cannot_be_read_is_refused(content):
    with pytest.raises(UsageError, match="f is not a text file in UTF-8"):
        decode(content, "f")
