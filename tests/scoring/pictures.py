"""Seeded pictures with structure at every scale, and stand-ins for the metrics' weights."""

import numpy as np
import timm
import torch
import torchvision
from PIL import Image
from scipy.ndimage import gaussian_filter


def scene(seed=0, height=176, width=192):
    noise = np.random.default_rng(seed).normal(size=(3, height, width, 3))
    layers = [s * gaussian_filter(n, (s, s, 1)) for n, s in zip(noise, (1, 3, 9), strict=True)]
    return (128 + 130 * sum(layers)).clip(0, 255).astype(np.uint8)


def damaged(pixels, level=1):
    noise = np.random.default_rng(level).normal(0, 3 * level, pixels.shape)
    blurred = gaussian_filter(pixels.astype(float), (0.5 * level, 0.5 * level, 0))
    return (blurred + noise).clip(0, 255).astype(np.uint8)


def grey(pixels):
    return np.round(pixels @ [0.298936021293775, 0.587043074451121, 0.114020904255103])


def tensor(pixels):
    return torch.tensor(pixels).permute(2, 0, 1)[None].float() / 255


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)
    return path


def random_features(name):
    torch.manual_seed(0)
    with torch.device("meta"):
        features = getattr(torchvision.models, name)().features
    for layer in features.to_empty(device="cpu"):
        if isinstance(layer, torch.nn.Conv2d):
            torch.nn.init.kaiming_normal_(layer.weight)
            torch.nn.init.normal_(layer.bias, std=0.1)
    return torch.nn.ModuleDict({"features": features}).eval()


def write_mobilenet(folder, name="mobilenetv3_large_100"):
    """Its norms are fitted to a picture, or else the later stages would be silent."""
    torch.manual_seed(0)
    model = timm.create_model(name, num_classes=0, bn_momentum=1.0)
    with torch.no_grad():
        model.forward_features(4 * tensor(scene()) - 2)
    torch.save(model.state_dict(), folder / f"{name}.ra_in1k.pth")
    return folder


def write_weights(folder):
    write_mobilenet(folder)
    torch.save(random_features("vgg16").state_dict(), folder / "vgg16.tv_in1k.pth")
    torch.save(random_features("alexnet").state_dict(), folder / "alexnet.pth")
    regressor = 50 * torch.randn(20, 1), torch.rand(20, 36) - 0.5
    torch.save(regressor, folder / "brisque_svm_weights.pt")
    return folder
