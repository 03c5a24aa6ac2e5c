import csv
from io import StringIO

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from unrolled import AR, Naive, backtest, data, figures, project


def test_each_way_of_filling_gaps_gives_a_series_that_fits():
    y = pd.Series(np.arange(30.0), pd.date_range("2020", periods=30, freq="MS"))
    gappy = y.drop(y.index[10]).mask(y.isin([0, 20, 29]))
    repeat, latest, drop = (project.fill_gaps(gappy, how) for how in ("repeat", "latest", "drop"))
    assert repeat.index.equals(y.index[1:-1]) and list(repeat.iloc[[9, 19]]) == [9, 19]
    assert list(latest) == list(range(21, 29)) and list(drop) == list(gappy.dropna())
    assert [Naive().fit(s).forecast(1).iloc[0, 0] for s in (repeat, latest, drop)] == [28] * 3


@pytest.mark.parametrize(
    ("freq", "season"), [("h", 24), ("D", 7), ("B", 5), ("W", 52), ("ME", 12), ("QS", 4), ("YS", 1)]
)
def test_the_season_follows_the_dates(freq, season):
    y = pd.Series(0.0, pd.date_range("1900", periods=250, freq=freq))
    assert project.guess_season(y) == season and project.guess_season(y[:9]) == 1


def judge(y):
    return project.verdict(
        backtest({"naive": Naive(), "AR": AR(lags=2)}, y, horizon=10, n_windows=8, by_window=True)
    )


def test_the_verdict_finds_real_structure_and_is_seldom_fooled_by_a_random_walk():
    cycle = judge(data.simulate_ar(lambda a, b: 1.6 * a - 0.95 * b, 500, lags=2, sd=1, seed=0))
    assert cycle.model == "AR" and cycle.text.startswith("AR beats naive")
    walks = [judge(np.random.default_rng(seed).normal(size=300).cumsum()) for seed in range(20)]
    assert sum(v.model == "naive" and v.text.startswith("Nothing") for v in walks) >= 18
    assert judge(np.ones(200)).text.startswith("Nothing beats naive here")


@pytest.mark.parametrize("name", ["=1+1", " @SUM(A1)", "-2", 'a,"b";=c', "$\\frac$ <b>"])
def test_a_name_stays_text(name, capsys):
    text = project.to_csv(Naive().fit([1, -2]).forecast(1), name)
    header, row = csv.reader(StringIO(text))
    assert header == ["time", "forecast", "series"] and row[1] == "-2.0"
    assert row[2].removeprefix("'") == name and row[2].lstrip()[0] not in "=+-@"
    figures.download(text, name)
    link = capsys.readouterr().out.partition("text/plain")[0]
    assert "<a download" in link and "<b>" not in link
    figures.lines({"observed": [1, 2]}, ylabel=figures.plain(name))
    plt.gcf().canvas.draw()  # broken maths would raise here
    plt.close()


@pytest.mark.parametrize("freq", ["QS", "B"])
def test_a_long_gap_is_a_gap(freq):
    y = pd.Series(np.arange(200.0), pd.date_range("1960", periods=200, freq=freq))
    gappy = y.drop(y.index[40:120])
    assert project.fill_gaps(gappy, "repeat").index.equals(y.index)
    assert project.fill_gaps(gappy, "latest").equals(y.iloc[120:])


@pytest.mark.parametrize("week", ["Mon Tue Wed Thu Fri Sat", "Sun Mon Tue Wed Thu", "Mon Tue Wed"])
def test_a_week_is_as_long_as_its_days_in_use(week):
    days = pd.bdate_range("2020", periods=100, freq="C", weekmask=week)
    assert project.guess_season(pd.Series(0.0, days)) == len(week.split())


def test_periods_have_seasons():
    assert project.guess_season(pd.Series(0.0, pd.period_range("2020", periods=60, freq="M"))) == 12
