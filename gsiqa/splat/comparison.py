"""A reference splat's views, drawn once, and other models as pictures to compare with them."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from gsiqa.errors import GsiqaError
from gsiqa.io.colours import colour_of
from gsiqa.splat.against_reference import read_against
from gsiqa.splat.camera import Camera
from gsiqa.splat.camera_files import CameraSet
from gsiqa.splat.cfg_args import training_size
from gsiqa.splat.files import read_splat
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.given_cameras import check_same_world, own_cameras, shaken, spread
from gsiqa.splat.render import render_with_alpha, to_bytes, view_by_view
from gsiqa.splat.run_cameras import run_cameras
from gsiqa.splat.silhouette import Alpha, Picture, Silhouette, ViewPair
from gsiqa.splat.training_run import TrainingRun, run_of
from gsiqa.splat.view_choice import ViewChooser

VIEWS = 16
SIDE = 512
MOST_GIVEN = 64
"""Of the user's cameras, unless the number of views is given too."""
MOST_PIXELS = 800_000_000
"""In all of the reference's views, which are kept."""


@dataclass(frozen=True)
class ViewOptions:
    size: tuple[int, int | None] | None = None
    """Width and height. Views that are chosen here are squares of the shorter side."""
    cameras: Path | None = None
    frames: int | None = None
    background: str | None = None


class ReferenceViews:
    """They depend on the reference alone, so that the scores of its candidates are comparable."""

    def __init__(
        self, reference: Path | Gaussians, options: ViewOptions | None = None, seed: int = 0
    ) -> None:
        self.options = options = options or ViewOptions()
        if min(filter(None, options.size or ()), default=1) < 1 or (options.frames or 0) < 0:
            raise GsiqaError("The size and the number of views must be positive.")
        self.path = path = reference if isinstance(reference, Path) else None
        run = run_of(path) if path else TrainingRun()
        self._given: CameraSet | None = None
        if options.cameras:
            self._given, run = run_cameras(options.cameras, path)
        self.background = colour_of(options.background or run.background or "black")
        self.gaussians = read_splat(reference) if isinstance(reference, Path) else reference
        if path and self._given:
            check_same_world(path, self.gaussians, self._given)
        elif path:
            self._given = own_cameras(path, self.gaussians)
        many = self._given and options.cameras
        self.cameras = self.chosen(options.frames or (MOST_GIVEN if many else VIEWS), seed)

    def __len__(self) -> int:
        return len(self._drawn)

    @property
    def described(self) -> str:
        count = f"{len(self)} view{'s' * (len(self) != 1)}"
        if self._given:
            return f"{count} of the {len(self._given.cameras):,} in {self._given.path}"
        words = {"around": "all round", "close": "close by", "within": "within"}
        *first, last = dict.fromkeys(words[name.split()[0]] for name in self.cameras)
        return f"{count} from {', '.join(first)}{' and ' * bool(first)}{last}"

    def chosen(self, count: int, seed: int) -> dict[str, Camera]:
        """Seed 0 gives the views that are scored, and any other seed gives others like them."""
        if not self._given:
            return self._chooser.views(min(filter(None, self.options.size or (SIDE,))), count, seed)
        given = {name: self._sized(camera) for name, camera in self._given.cameras.items()}
        return shaken(given, count, self.gaussians, seed) if seed else spread(given, count)

    def widened(self) -> list[Camera]:
        """The cameras as they are drawn. Those around an object also catch what lies beside it."""
        return [
            replace(camera, width=2 * camera.width, height=2 * camera.height)
            if not self._given and name.startswith("around")
            else camera
            for name, camera in self.cameras.items()
        ]

    @property
    def is_object(self) -> bool:
        """Whether it is seen from outside, where a few views show all of it."""
        return not self._given and self._chooser.share_within < 1

    def others(self, count: int, seed: int) -> ReferenceViews:
        """The same reference through other cameras."""
        other = copy(self)
        vars(other).pop("_drawn", None)
        other.cameras = self.chosen(count, seed)
        return other

    def read(self, path: Path) -> Gaussians:
        """In the reference's axes. An unrelated model is refused."""
        if path == self.path:
            return self.gaussians
        return read_against(path, self.gaussians, self.path or Path("the reference"))

    def pairs(self, model: Gaussians) -> Iterator[ViewPair]:
        views = [view for _, view in self._drawn]
        if model is self.gaussians:
            return (ViewPair(v.name, v.picture, v.picture, v.coverage) for v in views)
        return view_by_view(lambda each: each[1].pair(*self._draw(model, each[0])), self._drawn)

    @cached_property
    def _chooser(self) -> ViewChooser:
        return ViewChooser(self.gaussians)

    @cached_property
    def _drawn(self) -> list[tuple[Camera, Silhouette]]:
        """Without the views that show nothing."""
        if sum(camera.width * camera.height for camera in self.cameras.values()) > MOST_PIXELS:
            raise GsiqaError(
                f"{len(self.cameras):,} views of this size are over {MOST_PIXELS:,} pixels. "
                "Take fewer with --frames, or smaller ones with --size."
            )
        wide = dict(zip(self.cameras, self.widened(), strict=True))

        def draw(name: str) -> Silhouette:
            border = (wide[name].width - self.cameras[name].width) // 2
            return Silhouette(name, *self._draw(self.gaussians, wide[name]), border)

        if not (drawn := [(wide[v.name], v) for v in view_by_view(draw, wide) if v.coverage]):
            raise GsiqaError(f"Nothing of {self.path or 'the reference'} shows in any view.")
        return drawn

    def _draw(self, model: Gaussians, camera: Camera) -> tuple[Picture, Alpha]:
        picture, alpha = render_with_alpha(model, camera, self.background)
        return to_bytes(picture), to_bytes(alpha)

    def _sized(self, camera: Camera) -> Camera:
        """The user's cameras as they were trained, and a run's own no larger than chosen views."""
        assert self._given
        if self.options.size:
            return camera.resized(*self.options.size)
        camera = camera.resized(
            *training_size(camera.width, camera.height, self._given.trained_with)
        )
        zoom = 1 if self.options.cameras else SIDE / min(camera.width, camera.height)
        return camera.resized(round(camera.width * zoom)) if zoom < 1 else camera
