import json

import pytest
from hydra.utils import instantiate
from omegaconf import OmegaConf

NEURAL = ("word2vec", "fasttext", "mlp", "cnn", "rnn", "cnn_rnn", "stack_encoder")


def test_conf_holds_the_defaults_of_each_target(repository):
    files = [*repository.glob("conf/features/*"), *repository.glob("conf/classifiers/neural/*")]
    assert len(files) == 12
    for file in files:
        entry = OmegaConf.to_container(OmegaConf.load(file))
        for key in ("defaults", "source", "_input_", "_tfidf_"):
            entry.pop(key, None)
        assert vars(instantiate(entry)) == vars(instantiate({"_target_": entry["_target_"]})), file


@pytest.mark.pipeline
def test_the_neural_sweep_ranks_and_saves_every_model(needs, request, sample):
    needs("networks")
    needs("encoder")
    study = request.getfixturevalue("study")
    study.git("checkout", "HEAD~", "--", "conf/classifiers/stack.yaml")
    study.run("dvc", "exp", "run", "-S", "sweep=neural")
    ranked = study.json("reports/news/classifiers.json")
    assert sorted(ranked) == sorted(["stack", *NEURAL])
    assert "cnn_rnn" in (study.path / "reports/news/loss_curves.csv").read_text()

    rows = sample[::20]
    (study.path / "new.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    for name in NEURAL:
        assert ranked[name]["accuracy"] > 2 / 7, name  # twice chance
        model = f"data/models/news/{name}/model.tarazu"
        predict = study.run("python", "-m", "tarazu", "predict", "new.jsonl", "--model", model)
        lines = predict.stdout.splitlines()
        right = [
            json.loads(line)["label"] in row["newsPath"]
            for line, row in zip(lines, rows, strict=True)
        ]
        assert sum(right) > len(rows) / 2, name


@pytest.mark.pipeline
def test_the_best_sweep_pools_its_members_and_tries_them_on_later_articles(
    make_encoder, request, sample
):
    study, folder = request.getfixturevalue("study"), make_encoder()
    study.git("checkout", "HEAD~", "--", "conf/classifiers/stack.yaml")
    dated = (row | {"date": f"{1990 + place % 30}-01-01"} for place, row in enumerate(sample))
    corpus = study.path.parent / "dated.jsonl"
    corpus.write_text("".join(json.dumps(row) + "\n" for row in dated))
    settings = {
        "sweep": "best",
        "corpus.path": corpus,
        "features.encoder.name": folder,
        "features.transformer.name": folder,
        "features.transformer.max_tokens": 32,
        "classifiers.ensemble.min_gain": 0,
        "selection.incumbent": "ensemble",
    }
    study.run("dvc", "exp", "run", *(f"-S{key}={value}" for key, value in settings.items()))
    ranked = study.json("reports/news/classifiers.json")
    assert sorted(ranked) == ["ensemble", "stack", "stack_encoder", "transformer"]
    assert "transformer" in (study.path / "reports/news/loss_curves.csv").read_text()
    best = study.json("reports/news/metrics.json")["best"]
    assert best["name"] == "ensemble"
    assert best["forward"]["accuracy"] > 2 / 7
    assert ranked["ensemble"]["log_loss"] < 1.1 * ranked["stack"]["log_loss"]
