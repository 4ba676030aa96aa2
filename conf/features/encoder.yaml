# @package features.encoder
_target_: tarazu.neural.encoder.EncoderSettings
source: data/interim/corpus.parquet
name: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 # on Hugging Face, or a folder
passage_words: 80 # about the 128 tokens that this encoder reads at once
max_passages: 3 # an article is the mean of its first passages; time grows in step
bfloat16: true # used only on a processor that has instructions for it
