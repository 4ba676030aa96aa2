import json

import pytest

from tarazu.corpus.in_memory import as_articles
from tarazu.corpus.read import read_articles, stream_articles
from tarazu.errors import InputError

STORY = "بازيکنان تيم ايران در ميدان تهران قهرمان جهان شدند و هواداران در خيابان ماندند. " * 2


@pytest.fixture
def save(tmp_path):
    def save(text=STORY, label="ورزشی"):
        rows = [{"text": STORY, "label": "ورزشی"}] * 3 + [{"text": text, "label": label}]
        (path := tmp_path / "a.json").write_text(json.dumps(rows))
        return path

    return save


def misread(text, page):
    return text.encode().decode(page, "replace")


SPOILT = {
    "after a sound opening": STORY + misread(STORY, "cp1256"),
    "Windows-1256 after a sound opening": STORY + STORY.encode("cp1256").decode("cp1252"),
    "on a Mac": misread(STORY, "mac_roman"),
    "in a console": misread(STORY, "cp437"),
    "twice": misread(misread(STORY, "latin-1"), "latin-1"),
    "JSON escapes": json.dumps(STORY)[1:-1],
    "Python bytes": str(STORY.encode()),
    "question marks": STORY.encode("ascii", "replace").decode(),
}


@pytest.mark.parametrize("read", [read_articles, lambda path: list(stream_articles(path))])
@pytest.mark.parametrize("kind", SPOILT)
def test_one_spoilt_text_is_named(save, kind, read):
    with pytest.raises(InputError, match=r"row 4: .*(garbled|question marks)"):
        read(save(SPOILT[kind]))


@pytest.mark.parametrize("given", [str, lambda text: {"title": text}])
@pytest.mark.parametrize("kind", SPOILT)
def test_a_spoilt_text_in_memory_is_refused_too(kind, given):
    with pytest.raises(InputError, match=r"row 2: .*(garbled|question marks)"):
        as_articles(map(given, [STORY, STORY, SPOILT[kind]]))


@pytest.mark.parametrize("label", [misread("ورزشی", "cp1256"), "?????"])
def test_a_spoilt_label_is_no_class(save, label):
    with pytest.raises(InputError, match="row 4, in the label"):
        read_articles(save(label=label))


@pytest.mark.parametrize(
    "text",
    [
        STORY * 8 + misread("تهران، ایران، آسمان", "cp1256"),
        f"<script>title = {json.dumps(STORY)}</script> {STORY}",
        "???? ???? ???? عالی",
        "§ 1, § 2, § 3: AÇÃO ÇANAKKALE",
    ],
)
def test_a_fragment_or_a_foreign_sign_does_not_stop_the_read(save, text):
    assert read_articles(save(text)).rows["body"][3].as_py() == text.strip()
