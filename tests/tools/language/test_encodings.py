import pytest

from tools.documents.reading import Unreadable, read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252", "mac-roman"])
@pytest.mark.parametrize("text", ["Post,Price 1,€9.00", "1;12,00 €;" * 50, "Retour accepté."])
def test_a_document_of_figures_or_few_words_keeps_its_signs(text, encoding):
    assert [block.text for block in read("a.txt", text.encode(encoding))] == [text]


def test_a_picture_is_not_text():
    with pytest.raises(Unreadable, match="not text"):
        read("a.txt", b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
