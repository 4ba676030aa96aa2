import numpy as np
import pytest

from tarazu.errors import InputError
from tarazu.installed import require
from tarazu.neural.vector_training import Word2Vec
from tarazu.text.tokenizer import Tokenizer, as_bodies

TOPICS = (
    "فوتبال بازیکن مربی استادیوم داور قهرمان مسابقه دروازه",
    "بانک تورم بازار سرمایه بودجه صادرات مالیات تجارت",
    "سینما کارگردان بازیگر جشنواره فیلم تئاتر نمایش موسیقی",
)
ANYWHERE = "گزارش امروز کشور مردم برنامه شهر"


@pytest.fixture(scope="session")
def needs():
    def skip_without(extra):
        try:
            require(extra)
        except InputError:
            pytest.skip(f"needs the optional extra '{extra}': run `make extras`")

    return skip_without


@pytest.fixture(scope="session")
def encode():
    tokenizer = Tokenizer.build(stop_words=["از", "در"])
    return lambda texts: tokenizer.encode(as_bodies(texts))


@pytest.fixture(scope="session")
def y():
    return np.arange(150) % len(TOPICS)


@pytest.fixture(scope="session")
def texts(y):
    rng = np.random.default_rng(0)
    pools = [f"{topic} {topic} {ANYWHERE}".split() for topic in TOPICS]
    return [" ".join(rng.choice(pools[code], rng.integers(6, 40))) for code in y]


@pytest.fixture(scope="session")
def documents(encode, texts):
    return encode(texts)


@pytest.fixture(scope="session")
def vectors(needs, documents):
    needs("vectors")
    return Word2Vec(dimensions=16, max_epochs=40).train(documents, seed=0)


@pytest.fixture(scope="session")
def make_encoder(needs, tmp_path_factory):
    """Saves a real encoder of some family, tiny and with random weights, and gives its folder."""
    needs("encoder")
    import torch
    from transformers import AutoConfig, AutoModel, BertTokenizer

    def make(family="bert", **settings):
        folder = tmp_path_factory.mktemp(family)
        words = f"[CLS] [PAD] [SEP] [UNK] [MASK] query : . {' '.join(TOPICS)} {ANYWHERE}".split()
        vocabulary = {word: place for place, word in enumerate(words)}
        BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(folder)
        sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2}
        sizes |= {"intermediate_size": 64, "max_position_embeddings": 66, "pad_token_id": 1}
        torch.manual_seed(0)
        config = AutoConfig.for_model(family, vocab_size=len(words), **sizes | settings)
        AutoModel.from_config(config).save_pretrained(folder)
        return folder

    return make


@pytest.fixture
def saved(tmp_path):
    """A part's bytes, and the part as read back from them."""
    from tarazu import storage

    def save_and_load(part):
        storage.save(tmp_path / "part", part)
        return (tmp_path / "part").read_bytes(), storage.load(tmp_path / "part", type(part))

    return save_and_load
