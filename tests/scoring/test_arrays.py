"""Batches and videos that are held in memory."""

import doctest

import numpy as np
import pytest
import torch

import gsiqa
from gsiqa.scoring.scorers import base
from gsiqa.scoring.scorers.journal import Journal

LEVELS = np.array([5, 51, 102], np.uint8)
ARRAY = np.broadcast_to(LEVELS[:, None, None, None], (3, 8, 8, 3))
TENSOR = torch.tensor(ARRAY / 255).permute(0, 3, 1, 2)
PSNR = 20 * np.log10(255 / LEVELS)


@pytest.mark.parametrize("renders", [ARRAY, TENSOR])
def test_a_batch_gets_a_score_for_each_and_a_video_one(renders):
    psnr, black = gsiqa.load("psnr"), renders * 0
    for references in (black, black[0], black[:1], list(black)):
        assert psnr.batch(renders, references) == pytest.approx(PSNR)
    assert psnr.batch(list(renders), black) == pytest.approx(PSNR)
    assert psnr(renders, black, video=True) == pytest.approx(PSNR.mean())
    assert psnr.batch(renders[None], black) == pytest.approx([PSNR.mean()])
    assert psnr(renders[:1], black[:1]) == pytest.approx(PSNR[0])


@pytest.mark.parametrize("renders", [ARRAY, TENSOR])
def test_what_is_ambiguous_is_refused(renders):
    psnr = gsiqa.load("psnr")
    for call in (psnr, psnr.parts):
        with pytest.raises(gsiqa.GsiqaError, match=r"3 pictures .*batch\(.*video=True"):
            call(renders, renders)
    with pytest.raises(gsiqa.GsiqaError, match="3 renders and 2 references"):
        psnr.batch(renders, renders[:2])
    with pytest.raises(gsiqa.GsiqaError, match="is no batch"):
        psnr.batch(renders[0], renders[0])


def test_the_example_in_the_docstring():
    failed, tried = doctest.testmod(base)
    assert tried and not failed


def test_a_changed_line_of_the_journal_is_not_trusted():
    journal = Journal("changed")
    journal.add("a", [{"score": 31.5}])
    journal.add("b", [{"score": 20.0}])
    journal.path.write_text(journal.path.read_text().replace("31.5", "37.5"))
    assert Journal("changed").rows == {"b": [{"score": 20.0}]}
    journal.discard()
