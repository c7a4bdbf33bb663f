"""The results as one HTML page. Its plots need matplotlib."""

import importlib.util
import io
import re
from html import escape

from bench.report import Plot, Section

STYLE = """body { font: 15px/1.5 system-ui, sans-serif; max-width: 60em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse } td, th { padding: .2em .8em; text-align: right; border-bottom: 1px solid #ddd }"""


def svg(plot: Plot) -> str:
    if importlib.util.find_spec("matplotlib") is None:
        return "<p>Install matplotlib for a plot.</p>"
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.5, 3.2), layout="constrained")
    axes = figure.subplots()
    for number, (name, points) in enumerate(plot.series.items()):
        xs, ys = zip(*points, strict=True)
        if plot.bars:
            width = 0.8 / len(plot.series)
            axes.bar([i - 0.4 + (number + 0.5) * width for i in range(len(points))], ys, width, label=name)
            axes.set_xticks(range(len(points)), xs)
        else:
            axes.loglog(xs, ys, marker="o", label=name)
    axes.set(xlabel=plot.x, ylabel=plot.y, yscale="log")
    figure.legend(loc="outside right upper", frameon=False)
    text = io.StringIO()
    figure.savefig(text, format="svg")
    return text.getvalue()[text.getvalue().index("<svg") :]


def tagged(tag: str, *texts: str) -> str:
    tags = "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)
    bold = re.sub(r"\*\*([^*<]+)\*\*", r"<b>\1</b>", tags)
    return re.sub(r"`([^`<]+)`", r"<code>\1</code>", bold)


def html(context: dict[str, str], sections: list[Section]) -> str:
    parts = [f"<!doctype html><meta charset=utf-8><title>manychain benchmarks</title><style>{STYLE}</style>"]
    parts += [tagged("h1", "manychain benchmarks"), tagged("li", *(f"{k}: {v}" for k, v in context.items()))]
    for section in sections:
        rows = [tagged("th", *section.columns), *(tagged("td", *row) for row in section.rows)]
        parts += [tagged("h2", section.title), tagged("p", section.caption), f"<table><tr>{'<tr>'.join(rows)}</table>"]
        parts += [tagged("p", *section.notes, *(f"FAILED {fault}" for fault in section.faults))]
        parts += [svg(section.plot)] if section.plot.series else []
    return "\n".join(parts) + "\n"
