"""FFmpeg's filters over decoded frames."""

import av
import numpy as np
from av.filter import Graph
from av.filter.context import FilterContext


def new_graph() -> Graph:
    graph = Graph()
    # The scaler's threads would deadlock processes forked later.
    graph.threads = 1
    return graph


def source_for(graph: Graph, frame: av.VideoFrame) -> FilterContext:
    return graph.add(
        "buffer",
        video_size=f"{frame.width}x{frame.height}",
        pix_fmt=frame.format.name,
        time_base="1/25",
        colorspace=str(int(frame.colorspace)),
        range=str(int(frame.color_range)),
    )


def upright(frame: av.VideoFrame) -> Graph | None:
    """What turns and mirrors frames as this one's tag says. None if they are upright as stored."""
    if (tag := frame.side_data.get("DISPLAYMATRIX")) is None:
        return None
    # The pixel at (x, y) is shown at (ax + cy, bx + dy).
    (a, b), (c, d) = np.frombuffer(tag, np.int32).reshape(3, 3)[:2, :2].tolist()
    turned = abs(b) > abs(a)
    steps = {
        "transpose": turned,
        "hflip": (c if turned else a) < 0,
        "vflip": (b if turned else d) < 0,
    }
    if not (names := [name for name, needed in steps.items() if needed]):
        return None
    graph = new_graph()
    # A flipped frame is only a view of the rows in reverse, until it is copied.
    filters = map(graph.add, [*names, "copy", "buffersink"])
    graph.link_nodes(source_for(graph, frame), *filters).configure()
    return graph
