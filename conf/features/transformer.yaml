# @package features.transformer
_target_: tarazu.neural.openings.TransformerSettings
source: data/interim/corpus.parquet
name: default # paraphrase-multilingual-mpnet-base-v2; or a name on Hugging Face, or a folder
revision: null # a Hugging Face commit, tag or branch; null is the latest, but `default` is pinned
prompt: null # put before each article; null takes the model's own
max_tokens: 128 # read from the start of an article; time grows in step
