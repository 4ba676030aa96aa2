import time

import pyarrow as pa
import pytest

from tarazu import tokenize
from tarazu.text.clean import plain_text
from tarazu.text.words import split_words

PLAYER = (
    '$(document).ready(function() { var clip = makePlayer("#box", { width : 640, title: "پخش",'
    " list: [ { // the first clip to show\n src: 'a.mp4' } ] }); clip.on('end', next); });"
)


def seen(text, keep_code=True):
    return " ".join(plain_text(pa.array([text]), keep_code)[0].as_py().split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("نان&nbsp;&laquo;سنگک&raquo;", "نان «سنگک»"),
        ("نان&amp;amp;nbsp;و&#32;&#x67E;نیر", "نان و پنیر"),
        ("نان&nbspپنیر", "نان پنیر"),
        ("&lt;p&gt;نان&lt;/p&gt;", "نان"),
        ('<DIV class="a" title="x > y" hidden>نان</DIV><o:p>پنیر</o:p>', "نان پنیر"),
        ('<img alt="&quot;عکس&quot;" src=a.png/>نان', "نان"),
        ("<b>ن</b>ان<br/>پنیر", "نان پنیر"),
        ("نان<!-- پنهان <p> -->پنیر", "نان پنیر"),
        ("نان<STYLE>p { font: 'نازنین' }</style >پنیر", "نان پنیر"),
        ("نان<script src=a>\nif (a<b) say('سلام')</script>پنیر", "نان پنیر"),
        ("<?xml version='1.0'?><!DOCTYPE html><![CDATA[نان]]>", "نان"),
        ("تگ <script> خطر دارد", "تگ خطر دارد"),
        (f"نان {PLAYER} پنیر", "نان پنیر"),
        (f"نان{PLAYER}پنیر", "نان پنیر"),
        ("نان var count = 12; پنیر", "نان پنیر"),
        ("نان .box { color: red; margin: 0 } پنیر", "نان پنیر"),
        ("نان window.ads.push(slot); پنیر", "نان پنیر"),
        (f"Rain fell on Monday. {PLAYER} Roads closed.", "Rain fell on Monday. Roads closed."),
    ],
)
def test_markup_goes(text, expected):
    assert seen(text) == seen(text, keep_code=False) == expected


@pytest.mark.parametrize(
    "text",
    [
        "اگر x<y باشد و y>z نباشد",
        "دما < ۵ و رطوبت > ۹۰",
        "فیلم <جدایی> اکران شد",
        "شرکت AT&T و واحد R&D; همچنین a&copy=1",
        "مجموعه {1, 2, 3} و رابطه E = mc2; پایان",
        "They came; they saw (briefly); they left {sic}.",
        "&#" + "9" * 5000 + ";",
    ],
    ids=range(7),
)
def test_prose_stays(text):
    assert seen(text) == text


def test_rows_keep_their_places_in_a_sliced_column():
    texts = pa.array(["<p>x", "الف", None, "<i>ب</i>", "پ", "&amp;"])[1:]
    assert plain_text(texts).to_pylist() == ["الف", "", "ب", "پ", "&"]


@pytest.mark.parametrize(
    ("quote", "expected"),
    [
        ("<code>var count = 12;</code>", "var count = 12;"),
        ("<PRE id=a><code><span>var</span> b = '&lt;p&gt;';</code></pre>", "var b = '<p>';"),
        ("```js\nlet count = <b>12;\n```", "```js let count = <b>12; ```"),
        ("<script>say('<code>var count = 12;</code>')</script>", ""),
        ("<pre>var count = 12;", ""),
    ],
)
def test_quoted_code_stays_and_a_stray_script_beside_it_goes(quote, expected):
    assert seen(f"نان {PLAYER} {quote} پنیر {PLAYER}").split() == f"نان {expected} پنیر".split()


def test_quoted_code_reaches_new_tokens_but_no_row_id():
    text = "نان <code>const python = fast;</code>"
    assert tokenize([text]) == [["نان", "const", "python", "fast"]]
    assert split_words(pa.array([text]))[0].to_pylist() == ["نان"]


@pytest.mark.parametrize("piece", ["<pre>a;", "<code><pre>;", "```;``", "<pre </", "<pre><!--</"])
def test_quotes_that_never_close_take_linear_time(piece):
    start = time.process_time()
    seen(piece * 30_000 + "</")
    assert time.process_time() - start < 5
