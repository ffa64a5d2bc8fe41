from html.parser import HTMLParser

import h5py
import numpy as np
import pytest
from synthetic import noiseless, scene, write_check

import kiln


class Parsed(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], {}
        self.feed(path.read_text())

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for key, value in attrs if key in ("src", "href")]

    def handle_data(self, data):
        self.text.setdefault(self.tags[-1] if self.tags else "", []).append(data)


def test_the_page_is_whole_and_keeps_text_as_text(render, analyze, tmp_path):
    markup = '<script>alert("é")<script> & <b>'
    path = render(
        "<i>.h5", curve=True, job=markup, probes={markup: None, "wrong": 7}, device=markup
    )
    analyze("report", path, "-o", tmp_path / "page.html")
    page = Parsed(tmp_path / "page.html")
    assert page.text["h1"] == ["Finished, but 1 of 2 probes failed"]
    assert page.text["h2"] == [
        *("Picture", "Error", "Untrustworthy pixels", "Convergence"),
        *("Probes", "Bounces", "Provenance"),
    ]
    assert not {"script", "b", "i"} & set(page.tags)
    assert page.text["pre"] == [markup]
    assert page.text["td"].count(markup) == 2
    assert len(page.links) == 7
    assert all(link.startswith("data:image/png") for link in page.links)


@pytest.mark.parametrize(
    ("options", "verdict"),
    [
        ({"passes": 0, "complete": 0}, "Unfinished: no whole pass yet"),
        ({"passes": 1}, "one pass gives no error bars"),
        ({"trusted": 0, "complete": 0}, "Unfinished, with a typical pixel error of 1.8%, but"),
        ({"target_error": 0.001}, "short of the target of 0.1%"),
        ({"truth": 0 * scene(1, 1), "noise": noiseless}, "error of 0%"),
        (
            {"passes": 1, "nonfinite": 1, "nonfinite_x": 0, "nonfinite_y": 0, "nonfinite_pass": 0},
            "not finite",
        ),
    ],
)
def test_the_verdict(render, tmp_path, options, verdict):
    assert verdict in kiln.report(render(probes={"p": None}, **options), tmp_path / "page.html")


def test_a_validation_report(analyze, tmp_path):
    path = tmp_path / "validation.h5"
    with h5py.File(path, "w") as file:
        file.attrs.update(format="kiln validation", format_version=1)
        for name, mean in {"furnace-fog": 1.001, "furnace-glass": 0.9, "slab": 1.0}.items():
            write_check(file.create_group(f"checks/{name}"), np.full(3, mean), np.full(3, 0.001), 1)
            file[f"images/{name}"] = np.full((4, 4, 3), mean)
    assert "1 of 3 checks failed" in analyze("report", path, "-o", tmp_path / "page.html")
    page = Parsed(tmp_path / "page.html")
    assert page.text["figcaption"] == ["furnace-fog", "furnace-glass"]
    assert {"+1.00", "-100.00", "FAILED"} <= set(page.text["td"])
    assert page.tags.count("svg") == 3
    assert "not a result" in analyze("bounces", path, status=2)
