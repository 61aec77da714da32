"""A saved fusion as a scorer."""

from collections.abc import Mapping, Sequence

from gsiqa.analysis.fusion import Fusion
from gsiqa.datasets.seen import Seen
from gsiqa.errors import GsiqaError
from gsiqa.media.base import Media
from gsiqa.runtime.seeds import digest
from gsiqa.scoring.scorers.base import Outcome, Scorer, ScorerInfo, Scores


class FusedScorer(Scorer):
    def __init__(self, fusion: Fusion, members: Sequence[Scorer]) -> None:
        self.fusion, self.members = fusion, members
        self.info = ScorerInfo(
            fusion.name,
            kinds=min((member.info.kinds for member in members), key=len),
            needs_reference=any(member.info.needs_reference for member in members),
            higher_is_better=fusion.higher_is_better,
        )
        self.seen = Seen(scenes=sorted({scene.casefold() for scene in fusion.scenes}))
        self.opener = members[0].opener
        self.lasting = all(member.lasting for member in members)
        self.identity = digest(fusion, *((m.identity, m.opener.identity) for m in members))

    def of_media(self, media: Media, reference: Media | None) -> Scores:
        return self._fused([member.of_media(media, reference) for member in self.members])

    def combined(self, found: Mapping[Scorer, Outcome]) -> Outcome:
        outcomes = [found[member] for member in self.members]
        faults = [outcome for outcome in outcomes if isinstance(outcome, GsiqaError)]
        return faults[0] if faults else self._fused([o for o in outcomes if isinstance(o, dict)])

    def _fused(self, scores: Sequence[Scores]) -> Scores:
        named = zip(self.fusion.metrics, scores, strict=True)
        return {"score": self.fusion.apply({name: each["score"] for name, each in named})}


def working_scorers(scorers: Sequence[Scorer]) -> list[Scorer]:
    """Each once, with a fusion's members in its place."""
    members = (s.members if isinstance(s, FusedScorer) else [s] for s in scorers)
    return list(dict.fromkeys(scorer for group in members for scorer in group))


def with_maps(scorers: Sequence[Scorer]) -> list[Scorer]:
    """Those that have maps now add them, and a fusion still shares its members with the rest."""
    twins = {scorer: scorer.mapping() for scorer in scorers if scorer.has_maps}
    for fused in (scorer for scorer in scorers if isinstance(scorer, FusedScorer)):
        twins[fused] = FusedScorer(fused.fusion, [twins.get(m, m) for m in fused.members])
    return [twins.get(scorer, scorer) for scorer in scorers]
