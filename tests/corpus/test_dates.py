from datetime import UTC, date, datetime, timedelta

import jdatetime
import pytest

from tarazu.corpus.dates import parse_dates
from tarazu.errors import InputError

DAY, EVENING = datetime(2018, 7, 18), datetime(2018, 7, 18, 21, 22)


@pytest.mark.parametrize(
    "cell",
    [
        "۱۳۹۷/۰۴/۲۷",
        "١٣٩٧-٤-٢٧",
        "27/4/1397",
        "97/04/27",
        13970427,
        "۲۷ تير ۱۳۹۷",
        "چهارشنبه، ۲۷ تیرماه ۹۷",
        "تیر ۲۷, ۱۳۹۷",
        "۲۷ سرطان ۱۳۹۷",
        "۲۷ تیر ماه سال ۱۳۹۷",
        "۱۳۹۷ تیر ۲۷",
        "۱۳۹۷٫۰۴٫۲۷",
        "1397_04_27",
        "۱۸ ژوئیه ۲۰۱۸",
        "&#x6F1;&#x6F3;&#x6F9;&#x6F7;/&#x6F4;/&#x6F2;&#x6F7;",
        "2018-07-18",
        "20180718",
        "18.07.2018",
        "7/18/2018",
        "18-Jul-18",
        "Posted July 18th, 2018",
        43299,
        date(2018, 7, 18),
        datetime(1397, 4, 27),
    ],
)
def test_a_day_in_any_form(cell):
    assert parse_dates([cell]) == [DAY]


@pytest.mark.parametrize(
    "cell",
    [
        "تاریخ انتشار:  ۲۱:۲۲ - ۲۷ تير ۱۳۹۷ - 18 July 2018",
        "۲۱:۲۲ &nbsp;-&nbsp; ۱۳۹۷/۴/۲۷",
        "۱۳۹۷/۴/۲۷ ساعت ۹:۲۲ بعد از ظهر",
        139704272122,
        "کد خبر: ۶۲۱۶۶۲ | چهارشنبه / ۲۷ تیر ۱۳۹۷ / ساعت ۹:۲۲ ب.ظ",
        "1397-04-27T21:22:00",
        "2018-07-18T21:22:00.000Z",
        "2018-07-19T01:52:00+04:30",
        "Wed, 18 Jul 2018 21:22:00 GMT",
        "Thu, 19 Jul 2018 01:52:00 +0430",
        "Wed Jul 18 21:22:00 2018",
        "Wed Jul 18 16:22:00 -0500 2018",
        "1397-04-28T01:52:00+04:30",
        "21:22-1397/04/27",
        "Jul 18, 2018 9:22 PM",
        "20180718212200",
        1531948920,
        "1531948920000",
        1531948920 * 10**9,
        43299 + (21 * 60 + 22) / 1440,
        {"$date": {"$numberLong": "1531948920000"}},
        EVENING.replace(tzinfo=UTC),
    ],
)
def test_a_moment_in_any_form(cell):
    assert parse_dates([cell]) == [EVENING]


@pytest.mark.parametrize(
    "cell",
    [
        None,
        "",
        float("nan"),
        "دیروز",
        "۲ ساعت پیش",
        "21:22",
        7,
        "1397/07/31",
        "0000-00-00",
        "9" * 400,
    ],
)
def test_what_is_no_date(cell):
    assert parse_dates([cell, "2018-07-18"]) == [None, DAY]


def test_every_day_of_a_leap_year_in_both_calendars():
    days = [datetime(2020, 3, 15) + timedelta(number) for number in range(380)]
    jalali = [jdatetime.date.fromgregorian(date=day, locale="fa_IR") for day in days]
    for form in ("%Y/%m/%d", "%d %B %Y"):
        assert parse_dates([day.strftime(form) for day in jalali]) == days
    for form in ("%d/%m/%Y", "%m/%d/%Y", "%d %B %Y", "%b %d, %Y"):
        assert parse_dates([day.strftime(form) for day in days]) == days


def test_the_column_settles_the_order_of_day_and_month():
    assert parse_dates(["03/04/2018", "18/07/2018"])[0] == datetime(2018, 4, 3)
    assert parse_dates(["03/04/2018", "07/18/2018"])[0] == datetime(2018, 3, 4)
    assert parse_dates(["01/02/03", "99/12/29"])[0] == datetime(2022, 4, 23)
    assert parse_dates(["04/04/2018"]) == [datetime(2018, 4, 4)]
    for others in ([], ["2018-07-18"], ["18/07/2018", "07/18/2018"]):
        with pytest.raises(InputError, match="could be 2018-03-04 or 2018-04-03"):
            parse_dates(["03/04/2018", *others])
