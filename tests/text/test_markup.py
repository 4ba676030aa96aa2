import pyarrow as pa
import pytest

from tarazu.text.clean import plain_text

PLAYER = (
    '$(document).ready(function() { var clip = makePlayer("#box", { width : 640, title: "پخش",'
    " list: [ { // the first clip to show\n src: 'a.mp4' } ] }); clip.on('end', next); });"
)


def seen(text):
    return " ".join(plain_text(pa.array([text]))[0].as_py().split())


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
    assert seen(text) == expected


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
