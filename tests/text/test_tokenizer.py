import json
import pickle
import subprocess
import sys
import time
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tarazu
from tarazu import storage
from tarazu.errors import InputError
from tarazu.text import clean
from tarazu.text.lexicon import Lexicon
from tarazu.text.tokenizer import Tokenizer, as_bodies, default_tokenizer, tokenize
from tarazu.text.words import split_words


def typed(text):
    """The tests write the invisible half-space as _."""
    return text.replace("_", "\u200c")


@pytest.fixture(scope="module")
def spelt():
    """Text -> its words in standard spelling, with no lemmas or stop words to hide a difference."""
    tokenizer = Tokenizer.build(lemmatize=False, drop_stop_words=False)
    return lambda text: " ".join(tokenizer.tokenize([typed(text)])[0]).replace("\u200c", "_")


# The standard spelling, then other ways to type it.
SPELLINGS = [
    ("کیک", "كيك", "ڪىڪ", "ﮐﯿﮏ", "کِیْک", "کیـــک", "\u200fکی\u200dک\ufeff"),
    ("سلام", "ﺳﻼﻡ", "سلاااام"),
    ("آب", "ا\u0653ب", "ﺁﺏ"),
    ("مومن", "مؤمن", "مو\u0654من"),
    ("تاکید", "تأکید"),
    ("پاییز", "پائیز", "پاي\u0654يز"),
    ("مسئول", "مسوول", "مسؤول"),
    ("مسئولان", "مسوولان"),
    ("مسئله", "مسأله", "مساله"),
    ("هیئت", "هیأت", "هیات"),
    ("جرئت", "جرأت", "جرات", "جرءت"),
    ("جرئتش", "جرأتش"),
    ("باجرات", "باجرئت", "باجرأت"),
    ("نشئت", "نشأت", "نشات"),
    ("رئوف", "رؤوف"),
    ("وسایل", "وسائل"),
    ("بی_بی_سی", "بی.بی.سی", "بي.بي.سي.", "بی بی سی", "بی_.بی_.سی", "بیبیسی"),
    ("افایتیاف", "اف.ای.تی.اف", "اف_ای_تی_اف", "اف ای تی اف"),
    ("سی_دی_ها", "سی.دی_ها", "سی.دی ها"),
    ("پکک", "پ.ک.ک", "پ_ک_ک"),
    ("usa", "U.S.A.", "USA"),
    ("منتشر شده است", "منتشر_شده است", "منتشرشده است", "منتشر_شده_است"),
    ("لغو شده_اند", "لغو_شده_اند", "لغوشده اند"),
    ("تعیین نشده", "تعیین_نشده", "تعییننشده"),
    ("باز شده", "باز_شده"),
    ("هک شده", "هک_شده"),
    ("صورت گرفته", "صورت_گرفته"),
    ("ارائه", "ارایه"),
    ("ویدئو", "ویدیو"),
    ("اعضا", "اعضاء"),
    ("خانه", "خانة", "خانۀ", "خانهٔ", "خانهء", "خانه_ی", "خانه ی", "خانه_ ي"),
    ("می_نویسد", "می نویسد", "مینویسد", "مي_ نويسد", "می\nنویسد"),
    ("نمی_دانند", "نمی دانند", "نمیدانند"),
    ("نمی_توان", "نمی توان", "نمیتوان"),
    ("برمی_گردد", "برمی گردد", "برمیگردد", "بر می گردد", "بر میگردد"),
    ("۱۲۵۰۰۰۰", "1,250,000", "1.250.000", "۱/۲۵۰/۰۰۰"),
    ("نامه_ای", "نامه\u200fای", "نامه\u200dای"),
    ("سوال", "سؤال", "سئوال"),
    ("میخوام", "می خوام", "می_خوام"),
    ("رفته_اند", "رفته اند", "رفتهاند"),
    ("رفته است", "رفته_است"),
    ("درخت_ها", "درخت ها", "درختها"),
    ("درخت_های", "درخت های", "درختهای", "درخت ها ی"),
    ("درخت_هایشان", "درخت هایشان", "درختهایشان"),
    ("کشورها", "کشور ها", "کشور_ها"),
    ("ایرانی_ها", "ایرانی ها", "ایرانیها"),
    ("اپلیکیشن_ها", "اپلیکیشن ها", "اپلیکیشنها"),
    ("بزرگ_تر", "بزرگ تر", "بزرگتر"),
    ("سخت_ترین", "سخت ترین", "سختترین"),
    ("بزرگ_ترها", "بزرگ تر ها", "بزرگترها"),
    ("خانه_اش", "خانه اش", "خانهاش"),
    ("کتابشان", "کتاب شان", "کتاب_شان"),
    ("رسانه_ای", "رسانه ای", "رسانهای"),
    ("دانش_آموز", "دانش آموز", "دانشآموز", "دانش__آموز_", "دانش\u00adآموز", "دانش\u200bآموز"),
    ("دانش_آموزان", "دانش آموزان", "دانشآموزان"),
    ("بین_المللی", "بین المللی", "بینالمللی", "بین&amp;zwnj;المللی"),
    ("شرکت_کنندگان", "شرکت کنندگان", "شرکتکنندگان"),
    ("گفت_وگو", "گفت و گو", "گفت وگو", "گفتوگو", "گفت_و_گو"),
    ("طالبی_نژاد", "طالبینژاد"),
    ("۱۲۵۰۰۰۰", "1,250,000", "١٢٥٠٠٠٠", "۱٬۲۵۰٬۰۰۰", "۱،۲۵۰،۰۰۰"),
    ("۳٫۵", "3.5", "۳/۵"),
    ("۳ ۵", "3, 5", "۳،۵", "3. 5"),
    ("۴۰ درصد", "40درصد"),
    ("cafe", "CAFÉ", "cafe\u0301", "ｃａｆｅ", "Cafe™"),
    ("نان پنیر", "نان😀پنیر", "نان 👨\u200d👩\u200d👧 ❤️پنیر", "نان\0پنیر", "نان\ud83dپنیر"),
    ("نان پنیر", "نان\u3000پنیر", "نان\x85پنیر", "«نان»-(پنیر)…", "نان/پنیر"),
]


@pytest.mark.parametrize("spellings", SPELLINGS, ids=range(len(SPELLINGS)))
def test_the_same_text_typed_another_way(spelt, spellings):
    assert [spelt(text) for text in spellings] == [spellings[0]] * len(spellings)


@pytest.mark.parametrize(
    "text",
    [
        "نامه_ای نام_های دسته_ای دست_های",
        "رئال ریال سوئد سواد",
        "ماه می سال",
        "سی ام دی گذشت وی او را دید",
        "فرمانده پدیده برگشته پیشرفته_ای نشده می_شده",
        "ایدئولوژیک سیرالئون دوئت دوات",
        "دنیای بهای متهمان کیلومتری فیلتر دختر تنها",
        "بولتون اینستاگرام منچستر",
    ],
)
def test_what_differs_stays_apart(spelt, text):
    assert spelt(text) == text


def test_punctuation_keeps_words_apart(spelt):
    assert spelt("دانش، آموز. می! رود (درخت) ها") == "دانش آموز می رود درخت ها"


def test_a_full_stop_with_no_space_is_no_abbreviation(spelt):
    assert spelt("رفت.وی گفت.او بی.سیم bbc.com") == "رفت وی گفت او بی سیم bbc com"


def test_a_released_model_and_row_ids_keep_the_first_edition_of_the_rules(repository):
    model = tarazu.load(repository / "tests/model/released/format1-stack.tarazu")
    text, words = typed("اف.ای.تی.اف لغو_شده باجرئت"), "اف ای تی اف لغوشده باجرئت"
    documents = model.featurizer.tokenizer.encode(as_bodies([text]))
    assert documents.words.take(documents.ids).to_pylist() == words.split()
    distinct, ids, _ = split_words(pa.array([text]))
    assert distinct.take(ids).to_pylist() == words.split()


def test_names_and_nouns_survive_whole():
    words = [
        "اصفهان",
        "آلمان",
        "گیلان",
        "استان",
        "میزان",
        "میهن",
        "میلیون",
        "میز",
        "بین\u200cالملل",
    ]
    assert tokenize(words) == [[word] for word in words]


def test_words_are_not_joined_across_fields_or_articles():
    articles = pa.table({"body": ["ها می", "آموز"], "id": [1, 2], "title": ["درخت", "رود دانش"]})
    documents = Tokenizer.build().encode(articles)
    runs = [
        documents.words.take(documents.ids[a:b]).to_pylist() for a, b in pairwise(documents.offsets)
    ]
    assert documents.fields == ("title", "body")
    assert runs == [["درخت"], ["ها", "می"], ["رود", "دانش"], ["آموز"]]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "درخت تهران bbc نوشت#نویس"),
        ({"normalize": False}, "درخت ها تهران BBC نوشت#نویس"),
        ({"stem": True, "lemmatize": False}, "درخت تهر bbc می_نویسد"),
        ({"lemmatize": False}, "درخت_ها تهران bbc می_نویسد"),
        ({"drop_stop_words": False}, "درخت در تهران bbc نوشت#نویس"),
        ({"drop_ascii": True}, "درخت تهران نوشت#نویس"),
        ({"stop_words": ["تهران\r", "Bbc", "مي نويسد", ""]}, "درخت در"),
        ({"stop_words": []}, "درخت در تهران bbc نوشت#نویس"),
    ],
)
def test_each_switch(settings, expected):
    tokens = Tokenizer.build(**settings).tokenize([typed("درخت ها در تهران BBC می_نویسد")])
    assert tokens == [typed(expected).split()]


def test_the_original_order_tests_stop_words_last():
    text = ["سازمان آخرین"]
    assert Tokenizer.build(stem=True).tokenize(text) == [["ساز"]]
    assert Tokenizer.build(stem=True, order="original").tokenize(text) == [["آخر"]]
    with pytest.raises(InputError, match="stop_words_first or original"):
        Tokenizer.build(order="last")


PIECES = typed(
    "می نمی ها ی تر ای رود خانه دانش آموز گفت و گو بی سی لغوشده شده"
    " _ ۱ , . < > <p> &amp; { } a=b; Z"
).split()
texts = st.lists(st.sampled_from([*PIECES, *"      \n"]) | st.characters(), max_size=25).map(
    "".join
)


@given(st.lists(texts, max_size=6))
def test_tokens_do_not_depend_on_the_batch_or_its_shards(batch):
    alone = [tokenize([text])[0] for text in batch]
    assert tokenize(batch) == alone
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(clean, "SHARD_BYTES", 100)
        assert tokenize(batch) == alone
    assert all(token.split() == [token] for tokens in alone for token in tokens)


@given(st.lists(texts, max_size=4), st.lists(texts, max_size=4))
def test_what_a_tokenizer_remembers_changes_nothing(corpus, batch):
    warm = default_tokenizer().encode_corpus(as_bodies(corpus))[0]
    ours, plain = (t.encode(as_bodies(corpus + batch)) for t in (warm, default_tokenizer()))
    assert (ours.words, ours.terms) == (plain.words, plain.terms)
    for name in ("ids", "offsets", "marks"):
        assert getattr(ours, name).tolist() == getattr(plain, name).tolist()


def test_a_full_memo_keeps_the_commonest_words_whatever_the_order_of_rows(monkeypatch):
    monkeypatch.setattr("tarazu.text.memo.MAX_ENTRIES", 3)
    rows = ["کوه دریا رود", "جنگل دشت، دشت", "دشت جنگل مسوول مسئول"]
    first, second = (default_tokenizer().encode_corpus(as_bodies(r))[0] for r in (rows, rows[::-1]))
    assert {"دشت", "جنگل"} < set(first.memo.words.to_pylist()) and len(first.memo.words) == 3
    for name, values in vars(first.memo).items():
        assert values.tolist() == getattr(second.memo, name).tolist()
    assert first.tokenize(rows) == tokenize(rows)


def remembered_words(tokenizer):
    memo = tokenizer.memo
    return memo.words.to_pylist() + memo.forms.to_pylist()


def test_remembered_words_are_not_analysed_again_and_long_numbers_are_not_kept(monkeypatch):
    articles = as_bodies(["کتاب ها را خواندند، 09121234567 someone@example.org"])
    warm = default_tokenizer().encode_corpus(articles)[0]
    kept = "".join(remembered_words(warm))
    assert "خواندند" in kept and "۱۲۳۴" not in kept and "someone" not in kept
    assert not len(warm._reader.read([pa.array(["خواندند، کتاب ها "])]).spelt.chunks)
    monkeypatch.setattr(type(warm.lexicon), "respell", lambda *_: pytest.fail("Analysed again"))
    assert warm.tokenize(["خواندند، کتاب ها "]) == [["خواند#خوان", "کتاب"]]


@pytest.mark.parametrize(
    "private", ["0912-345-6789", "۰۹۱۲.۳۴۵.۶۷۸۹", "ali@mail.com", "او&nbsp;رفت", "قم،کوچه-یاس،۱۲"]
)
def test_a_number_address_or_sentence_in_one_chunk_is_not_kept_whole(private):
    warm = default_tokenizer().encode_corpus(as_bodies([f"تماس {private}"]))[0]
    assert len(warm.memo.chunk_keys) == len(warm.memo.chunk_ids) == 1
    assert "تماس" in remembered_words(warm) and max(map(len, remembered_words(warm))) < 5


STAND_INS = {
    "ی": ["ي", "ى", "ﯾ"],
    "ک": ["ك", "ﮐ"],
    "آ": ["ا\u0653"],
    "ت": ["تـ", "تّ", "&#1578;", "<b>ت</b>"],
    "۱": ["1", "١"],
    "\u200c": ["", "\u200c\u200c", "\u00ad", "¬", "&zwnj;"],
    " ": ["\r\n", "\u00a0", " \u200f", "\u200c ", "<br>", "&nbsp;", "<!-- x -->"],
}
SENTENCE = typed(
    "کتاب_های دانش_آموزان می_رسد آزمایش ۱۲ مهم_ترین بین_الملل تکتم_کیا در ها می"
).split()


@given(st.lists(st.sampled_from(SENTENCE), max_size=8).map(" ".join), st.randoms())
def test_respelling_a_text_keeps_its_tokens(text, random):
    retyped = "".join(random.choice([c, *STAND_INS.get(c, [])]) for c in text)
    assert tokenize([retyped]) == tokenize([text])


RUNS = [
    *[
        " ",
        "\n",
        "a",
        "ب",
        "اب",
        "\u200c",
        "\u064e\u0651",
        "1",
        "1,",
        "1.",
        "بی.",
        "بی ",
        "شده",
        "ئت",
        "می ",
        "ها ",
        "ه\u200c",
    ],
    *["دانش آموز ", "<", "<a ", "<a b='", '<a b="', "<!--", "<!a", "<script>", "</script ", "&"],
    *["&amp;", "&#1", "{", "{a:", ";", "a(", ".a(", "var ", '="', "=' ب", "a ", "function ", ")"],
]


@pytest.mark.parametrize("unit", RUNS, ids=ascii)
def test_time_is_linear_on_long_runs(unit):
    def seconds(length):
        text = "<script>{a;" + unit * (length // len(unit))
        start = time.process_time()
        tokenize([text])
        return time.process_time() - start

    seconds(10)
    # Quadratic work would take 100 times as long.
    assert seconds(100_000) < 30 * seconds(10_000) + 0.1


def test_a_saved_tokenizer_needs_no_hazm(tmp_path):
    text = "دانش آموزان به مدرسه ها می روند"
    storage.save(tmp_path / "tokenizer", Tokenizer.build())
    script = (
        "import json, pathlib, sys; from tarazu.storage import load;"
        "from tarazu.text.tokenizer import Tokenizer; sys.modules['hazm'] = None;"
        "tokens = load(pathlib.Path(sys.argv[1]), Tokenizer).tokenize(sys.argv[2:]);"
        "print(json.dumps([tokens, sorted({'pandas', 'scipy', 'sklearn'} & set(sys.modules))]))"
    )
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path / "tokenizer", text])
    assert json.loads(output) == [tokenize([text]), []]


def test_a_cut_down_lexicon_makes_a_tiny_file(tmp_path):
    lexicon = Lexicon.of({"درخت": 5, typed("دانش_آموز"): 2}, ["رفت#رو"], ["ها"])
    tokenizer = Tokenizer.build(stop_words=["به"], lexicon=lexicon)
    storage.save(tmp_path / "tiny", tokenizer)
    assert (tmp_path / "tiny").stat().st_size < 5000
    for copy in (storage.load(tmp_path / "tiny", Tokenizer), pickle.loads(pickle.dumps(tokenizer))):
        tokens = copy.tokenize(["دانش آموز به درختها میرود آی.تی"])
        assert tokens == [[typed("دانش_آموز"), "درخت", "رفت#رو", "آیتی"]]


@pytest.mark.parametrize(
    "container", [list, iter, pd.Series, lambda texts: np.array(texts, object)]
)
def test_missing_texts_are_empty(container):
    assert tokenize(container(["نان", None, float("nan"), pd.NA])) == [["نان"], [], [], []]


@pytest.mark.parametrize(
    ("given_texts", "message"),
    [
        ("نان", "got one text"),
        (["نان", 7], "index 1 is of type int"),
        ([b"bread"], "index 0 is of type bytes"),
        (pd.DataFrame({"text": ["نان"]}), "got a DataFrame"),
        ({"text": "نان"}, "got a dict"),
        (None, "got a NoneType"),
    ],
)
def test_what_is_no_list_of_texts_is_refused(given_texts, message):
    with pytest.raises(InputError, match=message):
        as_bodies(given_texts)


def test_no_video_player_is_left_in_asriran(corpora):
    rows = (corpora / "asriran/out.jsonl").read_bytes().splitlines()
    bodies = [json.loads(row)["body"] for row in rows]
    tokens = {token for text in tokenize(bodies) for token in text}
    assert sum("flowplayer" in body for body in bodies) == 53
    assert not tokens & {"flowplayer", "function", "seeking", "nbsp", "zwnj", "laquo"}
