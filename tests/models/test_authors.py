"""Each paper network against its authors' code, which gave these outputs for the same weights."""

import pytest
import torch

from gsiqa import registry
from gsiqa.backbones.slowfast import SlowFast
from gsiqa.models.networks.liqe import Liqe
from gsiqa.runs.config import compose_recipe
from tests.models import seeded

# The trained parameters that the authors' forward pass uses, and its outputs.
AUTHORS = {
    "maniqa": (114_164_578, [1.078302]),
    "hyperiqa": (27_375_369, [-2.892883, -2.917407]),
    "dbcnn": (15_311_345, [-0.113333, -0.113917]),
    "tres": (150_403_265, [-1.768361, -1.65838]),
    "stairiqa": (30_487_105, [4.291594, 3.62132]),
    "musiq": (27_125_825, [-0.771297, -0.116796]),
    "liqe": (151_277_312, [3.414398, 2.962214]),
    "fastvqa": (28_127_901, [-0.02187]),
    "fastvqa_m": (27_597_255, [-0.048824]),
    "dover": (56_218_302, [-0.746267, 0.19113]),
    "dover_mobile": (9_904_546, [0.255847, -0.209741]),
    "simplevqa": (24_720_705, [0.880481, 0.509018]),
    "vsfa": (540_001, [-0.123305, -0.215919]),
}

# A name from each family in the authors' checkpoints, and ours for it.
NAMES = {
    "maniqa": {
        "vit.blocks.9.attn.qkv.weight": "vit.model.blocks.9.attn.qkv.weight",
        "tablock2.1.c_k.bias": "stages.1.channel_blocks.1.key.bias",
        "conv1.weight": "stages.0.reduce.weight",
        "swintransformer2.layers.0.conv.bias": "stages.1.groups.0.conv.bias",
        "fc_weight.3.bias": "weight.3.bias",
        "vit.blocks.10.norm1.bias": None,
        "swintransformer1.downsample.bias": None,
    },
    "hyperiqa": {
        "res.conv1.weight": "trunk.model.conv1.weight",
        "conv1.4.bias": "generator.reduce.4.bias",
        "res.lda2_pool.0.weight": "content.narrow.1.weight",
        "res.lda4_fc.bias": "content.overall.bias",
        "fc5b_fc.bias": "generator.biases.4.bias",
        "fc5w_fc.bias": "generator.last_matrix.bias",
    },
    "dbcnn": {
        "features1.28.bias": "content.model.features.28.bias",
        "features2.25.running_var": "distortion.features.25.running_var",
        "fc.bias": "head.bias",
    },
    "tres": {
        "model.layer4.2.bn3.bias": "trunk.model.layer4.2.bn3.bias",
        "transformer.encoder.layers.1.self_attn.out_proj.bias": "layers.1.out.bias",
        "transformer.encoder.layers.0.linear2.bias": "layers.0.fc2.bias",
        "transformer.encoder.norm.bias": "norm.bias",
        "fc2.bias": "reduce.bias",
        "fc.bias": "head.bias",
        "model.fc.bias": None,
        "L2pooling_l1.filter": None,
    },
    "stairiqa": {
        "feature_extraction_stem.1.bias": "trunk.model.bn1.bias",
        "feature_extraction2.5.0.conv1.weight": "trunk.model.layer2.0.conv1.weight",
        "layer2.0.conv1.weight": "trunk.model.layer2.0.conv1.weight",
        "hyper4_2.1.weight": "paths.1.2.convs.1.weight",
        "quality4.1.bias": "quality.1.bias",
        "quality1.1.bias": None,
    },
    "musiq": {
        "gn_root.bias": "encoder.patches.root.gn.bias",
        "block1.conv_proj.weight": "encoder.patches.shortcut.conv.weight",
        "transformer_encoder.posembed_input.position_emb": "encoder.positions",
        "transformer_encoder.transformer.encoderblock_13.attention.key.bias": (
            "encoder.layers.13.key.bias"
        ),
        "head.bias": "head.bias",
    },
    "liqe": {
        "visual.transformer.resblocks.3.mlp.c_fc.bias": "image.layers.3.fc1.bias",
        "visual.proj": "image.projection",
        "transformer.resblocks.0.attn.out_proj.bias": "text.layers.0.out.bias",
        "ln_final.bias": "text.norm.bias",
        "logit_scale": "logit_scale",
    },
    "fastvqa": {
        "fragments_backbone.patch_embed.norm.bias": "branch.backbone.patch_embed.norm.bias",
        "vqa_head.fc_last.weight": "branch.head.4.weight",
        "fragments_backbone.layers.0.blocks.0.attn.relative_position_index": None,
    },
    "dover_mobile": {
        "aesthetic_backbone.downsample_layers.0.1.bias": "aesthetic.backbone.stem_norm.bias",
        "aesthetic_backbone.downsample_layers.2.1.bias": (
            "aesthetic.backbone.downsample.1.conv.bias"
        ),
        "technical_backbone.stages.0.1.grn.beta": "technical.backbone.stages.0.1.mlp.norm.beta",
        "technical_head.fc_hid.bias": "technical.head.1.bias",
        "technical_backbone.head.bias": None,
    },
    "simplevqa": {"layer3.0.bn1.bias": "resnet.model.layer3.0.bn1.bias"},
    "vsfa": {"ann.fc0.bias": "reduce.bias", "q.bias": "frame_score.bias", "ann.fc.bias": None},
}


@pytest.mark.parametrize("model", AUTHORS)
def test_parameters_outputs_and_names_are_the_authors(model):
    parameters, expected = AUTHORS[model]
    network = seeded.fill(registry.networks.build(compose_recipe(model)["network"]))
    assert sum(w.numel() for w in network.parameters() if w.requires_grad) == parameters
    with torch.no_grad():
        output = network(**seeded.inputs(model))
    found = torch.cat(list(output.parts.values()) or [output.score])
    assert found.tolist() == pytest.approx(expected, rel=2e-5, abs=2e-5)
    for theirs, ours in NAMES.get(model, {}).items():
        assert list(network.from_authors({theirs: torch.zeros(1)})) == ([ours] if ours else [])
        assert ours is None or ours in network.state_dict()


@torch.no_grad()
def test_liqes_joint_prompts_are_the_released_models():
    # From OpenAI's tokeniser, and from its model cut to one block in each tower.
    network = seeded.fill(Liqe(prompts="joint", image_blocks=1, text_blocks=1))
    assert (len(network.tokens), network.tokens.sum()) == (495, 87_197_924)
    found = network(**seeded.inputs("liqe")).score
    assert found.tolist() == pytest.approx([2.849141, 2.839444], rel=2e-5)


def test_slowfast_is_pytorchvideos():
    with torch.no_grad():
        features = seeded.fill(SlowFast())(seeded.picture("clip", 1, 3, 32, 64, 64))[0, 0]
    found = [features[:2048].mean(), features[2048:].mean(), features[7], features[-3]]
    assert found == pytest.approx([0.7387745, 0.9319376, 0.7204189, 0.00342793], rel=1e-4)
