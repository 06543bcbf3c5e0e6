"""A sheet as SVG, with its text as text. Qt's own generator writes files that other programs draw wrongly."""

import base64
import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
from PySide6.QtCore import QRectF

from engine.base.arrays import Floats
from widgets.printing.lettering import FAMILIES
from widgets.printing.painting import png_bytes
from widgets.printing.shapes import POINTS_PER_MM, WHITE, Disc, Inset, Patch, Picture, Shape, Sheet, Stroke, Text

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def svg_text(sheet: Sheet) -> str:
    root = Element(
        "svg",
        {
            "xmlns": "http://www.w3.org/2000/svg",
            "xmlns:xlink": "http://www.w3.org/1999/xlink",
            "width": f"{_number(sheet.zoom * sheet.width / POINTS_PER_MM)}mm",
            "height": f"{_number(sheet.zoom * sheet.height / POINTS_PER_MM)}mm",
            "viewBox": f"0 0 {_number(sheet.width)} {_number(sheet.height)}",
            "font-family": ", ".join([*FAMILIES, "sans-serif"]),
            "stroke-linejoin": "round",
            "role": "img",
        },
    )
    SubElement(root, "title").text = sheet.title
    SubElement(root, "desc").text = sheet.description
    _add(root, "rect", width=sheet.width, height=sheet.height, fill=WHITE)
    _add_shapes(root, sheet.shapes)
    return _NOT_IN_XML.sub("\ufffd", tostring(root, encoding="unicode"))


def _add_shapes(parent: Element, shapes: Iterable[Shape]) -> None:
    for shape in shapes:
        match shape:
            case Stroke() if shape.runs:
                _add(
                    parent,
                    "path",
                    d=" ".join(map(_path, shape.runs)),
                    fill="none",
                    stroke=shape.colour,
                    stroke_width=shape.width,
                    stroke_opacity=shape.opacity,
                    stroke_dasharray=" ".join(_number(dash * shape.width) for dash in shape.dashes),
                )
            case Patch():
                _add(parent, "polygon", points=_points(shape.corners), **_filling(shape))
            case Disc():
                _add(parent, "circle", cx=shape.x, cy=shape.y, r=shape.radius, **_filling(shape))
            case Text():
                _add(
                    parent,
                    "text",
                    x=shape.x,
                    y=shape.y,
                    font_size=shape.size,
                    font_weight="bold" if shape.bold else "",
                    text_anchor=shape.anchor,
                    fill=shape.colour,
                    transform=f"rotate(-90 {_number(shape.x)} {_number(shape.y)})" if shape.upward else "",
                ).text = shape.text
            case Picture():
                image = _add(parent, "image", preserveAspectRatio="none", **_box(shape.box))
                image.set("xlink:href", f"data:image/png;base64,{base64.b64encode(png_bytes(shape.image)).decode()}")
            case Inset():
                group = _add(parent, "g", transform=f"translate({_number(shape.x)} {_number(shape.y)})")
                if shape.clip:
                    # A report holds several figures, and there an id may recur only with the same meaning.
                    name = "clip-" + "-".join(map(_number, _box(shape.clip).values()))
                    _add(_add(group, "clipPath", id=name), "rect", **_box(shape.clip))
                    group = _add(group, "g", clip_path=f"url(#{name})")
                _add_shapes(group, shape.shapes)


def _add(parent: Element, tag: str, /, **attributes: str | float) -> Element:
    """Adds an element. An attribute that is empty is left out."""
    texts = {
        name.replace("_", "-"): value if isinstance(value, str) else _number(value)
        for name, value in attributes.items()
    }
    return SubElement(parent, tag, {name: text for name, text in texts.items() if text})


def _filling(shape: Patch | Disc) -> dict[str, str | float]:
    fill: dict[str, str | float] = {"fill": shape.colour, "fill_opacity": shape.opacity}
    return fill | {"stroke": WHITE, "stroke_width": shape.rim} if shape.rim else fill


def _box(box: QRectF) -> dict[str, float]:
    return {"x": box.x(), "y": box.y(), "width": box.width(), "height": box.height()}


def _path(run: Floats) -> str:
    """Steps are shorter to write than places. Rounding the places first keeps errors from adding up."""
    places = run.round(2)
    steps = _points(np.diff(places, axis=0))
    return f"M{_points(places[:1])}l" + re.sub(r"(?<!\d)0(?=\.)|[, ](?=-)", "", steps)


def _points(points: Floats) -> str:
    return " ".join(f"{_number(x)},{_number(y)}" for x, y in points.tolist())


def _number(value: float) -> str:
    return f"{round(value, 2):g}"
