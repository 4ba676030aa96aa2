# docs/text.md describes each step.
normalize: true
stem: false
lemmatize: true
drop_stop_words: true
drop_ascii: false
order: stop_words_first # stop_words_first | original
stop_words_file: null # one word a line; null takes hazm's list
cleaning: [] # steps of your own, run first: see docs/extending.md
