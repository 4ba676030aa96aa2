# @package features.encoder
_target_: tarazu.neural.encoder.EncoderSettings
source: data/interim/corpus.parquet
name: default # paraphrase-multilingual-mpnet-base-v2; or a name on Hugging Face, or a folder
revision: null # a Hugging Face commit, tag or branch; null is the latest, but `default` is pinned
prompt: null # put before each passage; null takes the model's own
passage_words: 80 # about the 128 tokens that this encoder reads at once
max_passages: 1 # an article is the mean of its first passages; time grows in step
bfloat16: true # used only on a processor that has instructions for it
