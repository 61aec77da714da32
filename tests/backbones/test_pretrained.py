"""The loading code, on random weights in the publishers' layouts."""

import pytest
import torch
from safetensors.torch import save_file
from timm.models.vision_transformer import VisionTransformer, checkpoint_filter_fn
from torch import nn

from gsiqa.backbones.clip import ClipImage, ClipText
from gsiqa.backbones.clip_words import VOCABULARY_SIZE, tokenised
from gsiqa.backbones.scnn import Scnn
from gsiqa.backbones.weights import WeightStore
from gsiqa.cli import main
from gsiqa.errors import GsiqaError
from gsiqa.models import checkpoint
from gsiqa.models.networks.stairiqa import StairIqa
from tests.models import seeded

CLIP = "vit_base_patch32_clip_224.openai"


@pytest.fixture(scope="module")
def clip_file(tmp_path_factory):
    """OpenAI's names, for towers of one block."""
    shapes = {"token_embedding.weight": (VOCABULARY_SIZE, 512), "positional_embedding": (77, 512)}
    shapes |= {"visual.conv1.weight": (768, 3, 32, 32), "visual.positional_embedding": (50, 768)}
    shapes |= {"visual.class_embedding": (768,), "visual.proj": (768, 512)}
    shapes |= {"text_projection": (512, 512), "logit_scale": (1,)}
    modules = {"ln_final": nn.LayerNorm(512)}
    modules |= {f"visual.ln_{name}": nn.LayerNorm(768) for name in ("pre", "post")}
    for tower, width in (("", 512), ("visual.", 768)):
        block = {"attn": nn.MultiheadAttention(width, 1), "mlp.c_fc": nn.Linear(width, 4 * width)}
        block |= {f"ln_{n}": nn.LayerNorm(width) for n in "12"}
        block |= {"mlp.c_proj": nn.Linear(4 * width, width)}
        modules |= {f"{tower}transformer.resblocks.0.{n}": module for n, module in block.items()}
    state = {name: 0.05 * seeded.normal(name, shape) for name, shape in shapes.items()}
    for name, module in modules.items():
        state |= seeded.fill(module).state_dict(prefix=f"{name}.")
    path = tmp_path_factory.mktemp("clip") / f"{CLIP}.safetensors"
    save_file(state, path)
    return path, state


@torch.no_grad()
def test_clips_image_tower_is_timms_at_another_size(clip_file):
    (path, state), images = clip_file, seeded.picture("images", 2, 3, 64, 64)
    theirs = VisionTransformer(
        64,
        32,
        num_classes=512,
        depth=1,
        pre_norm=True,
        act_layer="quick_gelu",
        norm_layer=nn.LayerNorm,
    )
    theirs.load_state_dict(checkpoint_filter_fn(state, theirs))
    ours = ClipImage(CLIP, 64, blocks=1)
    ours.load_pretrained(WeightStore(path.parent))
    torch.testing.assert_close(ours(images), nn.functional.normalize(theirs(images)))


def test_a_text_tower_with_few_words_keeps_their_embeddings(clip_file):
    (path, state), tokens = clip_file, tokenised(["Good photo."])
    assert tokens.tolist() == [[49406, 886, 1125, 269, 49407]]
    tower = ClipText(CLIP, blocks=1, only=tokens)
    tower.load_pretrained(WeightStore(path.parent))
    expected = state["token_embedding.weight"][[269, 886, 1125, 49406, 49407]]
    assert torch.equal(tower.token_embedding.weight, expected)
    with pytest.raises(GsiqaError, match="prompt word 'splat'"):
        tokenised(["a splat"])


def test_liqe_is_imported_with_the_released_prompts_unless_told_otherwise(clip_file, tmp_path):
    state = clip_file[1] | {"logit_scale": torch.tensor(4.5)}
    torch.save({"epoch": 3, "model_state_dict": state}, tmp_path / "liqe.pt")
    small = ["network.image_blocks=1", "network.text_blocks=1", "network.whole_vocabulary=false"]
    for prompts, more in (("joint", []), ("quality", ["network.prompts=quality"])):
        settings = [f"--set={each}" for each in (*small, *more)]
        files = [str(tmp_path / "liqe.pt"), "--out", str(tmp_path / prompts)]
        main.main(["import-weights", "liqe", *files, *settings])
        imported = checkpoint.read(tmp_path / prompts)
        assert (
            imported.card.network["prompts"] == prompts and imported.weights["logit_scale"] == 4.5
        )


def test_one_of_stairiqas_six_heads_is_chosen_by_name():
    network = StairIqa("convnext_atto.d2_in1k", (1, 1, 1, 1))
    heads = {f"quality{n}.1.bias": torch.tensor(n) for n in range(1, 7)}
    assert network.from_authors(heads, head="spaq") == {"quality.1.bias": 5}
    with pytest.raises(GsiqaError, match="Did you mean 'koniq10k'"):
        network.from_authors(heads, head="koniq")


def test_scnn_takes_its_authors_file(tmp_path):
    state, ours = seeded.fill(Scnn()).state_dict(), Scnn()
    theirs = state | {"classifier.bias": torch.zeros(39)}
    torch.save({f"module.{name}": tensor for name, tensor in theirs.items()}, tmp_path / "scnn.pth")
    ours.load_pretrained(WeightStore(tmp_path))
    torch.testing.assert_close(ours.state_dict(), state)
