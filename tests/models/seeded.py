"""Weights and inputs that depend on their names alone, large enough that every layer matters."""

import torch

from gsiqa.runtime.seeds import generator_for

# MUSIQ's scale, row and column. The second image has two patches of padding.
PLACES = torch.tensor(
    [
        [[1, 0, 0], [1, 0, 5], [2, 3, 0], [3, 0, 9], [3, 7, 2], [3, 9, 9]],
        [[1, 0, 0], [2, 5, 5], [3, 1, 8], [3, 8, 1], [0, 0, 0], [0, 0, 0]],
    ]
)


def normal(name, shape):
    return torch.from_numpy(generator_for(name).standard_normal(tuple(shape), dtype="float32"))


def fill(network):
    state = network.state_dict()
    for name, tensor in state.items():
        if not tensor.is_floating_point():
            continue
        noise = normal(name, tensor.shape)
        if name == "logit_scale":
            continue
        if name.startswith("content.model") and tensor.ndim > 1:
            # With no norms, thirteen ReLUs would leave little of the picture.
            state[name] = noise * (2 / tensor[0].numel()) ** 0.5
        elif name.endswith(("_table", "gamma", "beta", "pos_embed", "cls_token")):
            state[name] = 0.3 * noise
        elif name.endswith("query.weight") and "channel_blocks" in name:
            # MANIQA has no norm before this attention, which would magnify rounding errors.
            state[name] = 0.002 * noise
        elif tensor.ndim > 1:
            state[name] = noise / tensor[0].numel() ** 0.5
        else:
            state[name] = 0.05 * noise + name.endswith(("weight", "running_var"))
    network.load_state_dict(state)
    return network.eval()


def picture(name, *shape):
    """Noise under a slope along every axis, so that position matters."""
    values = normal(name, shape)
    for axis in range(2, len(shape)):
        slope = torch.linspace(-1, 1, shape[axis]).view(-1, *[1] * (len(shape) - axis - 1))
        values = values + slope * normal(f"{name}{axis}", (*shape[:2], *[1] * (len(shape) - 2)))
    return values


def inputs(model):
    length = torch.tensor([30, 17])
    real = (torch.arange(30) < length[:, None])[..., None]
    make = {
        "maniqa": lambda: {"crops": picture("crops", 1, 3, 224, 224)},
        "hyperiqa": lambda: {"crops": picture("crops", 2, 3, 224, 224)},
        "dbcnn": lambda: {"crops": picture("crops", 2, 3, 104, 150)},
        "tres": lambda: inputs("hyperiqa"),
        "stairiqa": lambda: {"crops": picture("crops", 2, 3, 136, 150)},
        "musiq": lambda: {"patches": picture("patches", 2, 3, 6, 32, 32), "places": PLACES},
        "liqe": lambda: {"crop_sets": picture("crop_sets", 2, 3, 2, 224, 224)},
        "fastvqa": lambda: {"fragments": picture("fragments", 1, 3, 32, 224, 224)},
        "fastvqa_m": lambda: {"fragments": picture("fragments", 1, 3, 16, 128, 128)},
        "dover": lambda: inputs("fastvqa") | {"resized": picture("resized", 1, 3, 8, 96, 128)},
        "dover_mobile": lambda: {n: picture(n, 1, 3, 8, 96, 128) for n in ("fragments", "resized")},
        "simplevqa": lambda: {
            "frames": picture("frames", 2, 3, 3, 96, 96),
            "features": normal("features", (2, 3, 2304)),
            "length": torch.tensor([3, 3]),
        },
        "vsfa": lambda: {"features": normal("features", (2, 30, 4096)) * real, "length": length},
    }
    return make[model]()
