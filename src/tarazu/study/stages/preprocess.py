"""Turn every article into word ids, whole and field by field. Nothing here is learnt."""

from dataclasses import replace
from pathlib import Path

from tarazu import storage
from tarazu.corpus.decoding import read_word_list
from tarazu.corpus.stored import all_articles
from tarazu.model.featurizer import Featurizer
from tarazu.study import paths
from tarazu.study.cleaning import cleaning_of
from tarazu.study.params import Params
from tarazu.text.documents import fields_of
from tarazu.text.tokenizer import Tokenizer


def run(params: Params) -> None:
    switches = {key: value for key, value in params["preprocess"].items() if key != "cleaning"}
    if file := switches.pop("stop_words_file"):
        switches["stop_words"] = read_word_list(Path(file))
    articles, cleaning = all_articles(paths.CORPUS), cleaning_of(params)
    whole = Featurizer(Tokenizer.build(**switches), cleaning=cleaning).features(articles)
    storage.save(paths.features("tokens"), whole)

    by_field = replace(whole.featurizer, cleaning=replace(cleaning, joined=False))
    is_same = fields_of(articles) == ("body",)
    fields = replace(whole, featurizer=by_field) if is_same else by_field.features(articles)
    storage.save(paths.features("fields"), fields)
