import pytest
import torch
import torch.nn.functional as F

from gsiqa.backbones.folding import for_scoring
from gsiqa.backbones.winograd import use_winograd


@pytest.mark.parametrize(
    ("batch", "height", "width"), [(1, 23, 301), (7, 10, 13), (1, 41, 16), (2, 20, 16)]
)
@pytest.mark.parametrize("bias", [True, False])
def test_values_and_gradients_are_those_of_a_plain_convolution(batch, height, width, bias):
    torch.manual_seed(0)
    use_winograd(layer := torch.nn.Conv2d(64, 24, 3, padding=1, bias=bias))
    maps = torch.randn(batch, 64, height, width, requires_grad=True)
    ours = layer(maps)
    assert "Winograd" in ours.grad_fn.next_functions[0][0].name()
    inputs = [maps, *layer.parameters()]
    plain, back = F.conv2d(*(each.double() for each in inputs), padding=1), torch.randn_like(ours)
    found = ours, for_scoring(layer)(maps), *torch.autograd.grad(ours, inputs, back)
    expected = plain, plain, *torch.autograd.grad(plain, inputs, back.double())
    for own, other in zip(found, expected, strict=True):
        assert (own - other).abs().max() < 2e-5 * other.abs().max()
    layer(maps).relu_().sum().backward()
