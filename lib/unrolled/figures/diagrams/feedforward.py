"""Diagrams of Part I: models with no recurrence."""

from unrolled.figures.diagrams.drawing import Canvas
from unrolled.figures.style import GREY, INK, colour, tint


def hinge_network() -> None:
    """Regression with three knots, as input, pre-activation, hidden state and read-out."""
    c, ink = Canvas(10, 5), colour("trend")
    x, mu = c.node(0.9, 2.4, "$x_t$"), c.node(9.0, 2.4, r"$\mu_t$")
    for j, y in enumerate([3.7, 2.4, 1.1], start=1):
        s = c.box(3.5, y, rf"$x_t - \kappa_{j}$", ink, (1.4, 0.75))
        h = c.node(6.2, y, ink=ink)
        c.ax.plot([5.93, 6.2, 6.42], [y - 0.12, y - 0.12, y + 0.2], color=INK, zorder=4)
        c.arrow(x, s)
        c.arrow(s, h, "ReLU")
        c.arrow(h, mu, rf"$\beta_{j}$")
    c.arrow((9.0, 1.1), mu, r"$\beta_0$", offset=(0.33, -0.25))
    heads = {0.9: "input", 3.5: "pre-activation $s_t$", 6.3: "hidden state $h_t$", 9.0: "read-out"}
    for place, head in heads.items():
        c.text(place, 4.65, head)


def additive_and_joint() -> None:
    """The additive model, whose units see one lag each, beside NAR, whose units see all."""
    c = Canvas(10, 4.9)
    titles = {"additive": "Additive: one lag in each unit", "nar": "NAR: every lag in each unit"}
    for left, (name, title) in zip([0, 5.2], titles.items(), strict=True):
        ink = colour(name)
        c.text(left + 2.4, 4.65, title)
        lags = [c.node(left + 1.3 + 2.2 * j, 0.6, f"$y_{{t-{j + 1}}}$", r=0.5) for j in range(2)]
        mu = c.node(left + 2.4, 3.8, r"$\mu_t$")
        for k in range(4):
            unit = c.node(left + 0.75 + 1.1 * k, 2.3, ink=ink, r=0.3)
            c.arrow(unit, mu)
            for j, lag in enumerate(lags):
                if j == k // 2:
                    c.arrow(lag, unit)
                elif name == "nar":
                    c.arrow(lag, unit, ink=ink, lw=1.6)


def time_split() -> None:
    """A series cut into training, validation and test parts."""
    c = Canvas(10, 2.3)
    parts = [
        (0.1, 4.9, "training", "sets the weights", 0.1),
        (5.0, 7.4, "validation", "settles choices", 0.3),
        (7.5, 9.9, "test", "gives the score", 0.55),
    ]
    for start, end, name, job, strength in parts:
        part = c.box((start + end) / 2, 1.75, name, size=(end - start, 0.8))
        part.patch.set_facecolor(tint(GREY, strength))
        c.text((start + end) / 2, 1.05, job)
    c.arrow((0.1, 0.55), (9.9, 0.55), "time", offset=(0, -0.3))


def window_and_convolution() -> None:
    """Eight inputs reached by one wide layer, and by three dilated layers of width two."""
    c = Canvas(10, 7.4)
    xs = [2.3 + 0.78 * t for t in range(10)]
    names = {9: "$x_t$", 2: "$x_{t-7}$", 1: "$x_{t-8}$"}
    for base, name, title in [
        (5.3, "nar", "One wide\nlayer"),
        (0.7, "conv", "Three narrow\nlayers"),
    ]:
        ink = colour(name)
        below = [c.node(x, base, ink=INK if t > 1 else "#c4c8cd", r=0.17) for t, x in enumerate(xs)]
        for t, text in names.items():
            c.text(xs[t], base - 0.45, text)
        if name == "nar":
            c.text(0.05, base + 1.2, title, ha="left")
            top = c.node(xs[9], base + 1.7, ink=ink, r=0.22)
            for node in below[2:]:
                c.arrow(node, top, ink=ink, arrowstyle="-")
            continue
        c.text(0.05, base + 3.6, title, ha="left")
        for layer, gap in enumerate([1, 2, 4], start=1):
            used = range(9, 1, -2 * gap)
            inks = [ink if t in used else "#dfe2e5" for t in range(10)]
            row = [c.node(x, base + 1.1 * layer, ink=inks[t], r=0.2) for t, x in enumerate(xs)]
            for t in range(10):
                for u in {t, t - gap} & set(range(10)):
                    c.arrow(below[u], row[t], ink=inks[t], arrowstyle="-", zorder=1 + (t in used))
            c.text(
                0.05, base + 1.1 * layer - 0.55, f"dilation {gap}", ha="left", color=GREY, size=10
            )
            c.text(xs[9] + 0.56, base + 1.1 * layer, f"$h^{{({layer})}}_t$")
            below = row
