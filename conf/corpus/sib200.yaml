# 1,004 sentences in 7 topics, labelled by the SIB-200 team (Adelani et al.), CC BY-SA 4.0.
# Its three files are pooled and split anew, unless split=given.
path: data/raw/downloads/sib200
text: text
label: category
label_level: null
known_in_advance: null
date: null
split: null
classes: {}
min_class_size: 1
corrections: null
download:
  - file: sib200/train.tsv
    url: https://raw.githubusercontent.com/dadelani/sib-200/593cea88519930f776c1a4a1980b6a35b39dca57/data/annotated/pes_Arab/train.tsv
    sha256: f5b4aea9828151d655827d4f09f61d9aa8fd7cde9cc119251ed55fdaffe7d47e
  - file: sib200/dev.tsv
    url: https://raw.githubusercontent.com/dadelani/sib-200/593cea88519930f776c1a4a1980b6a35b39dca57/data/annotated/pes_Arab/dev.tsv
    sha256: d50d2fd2613c7a524dc198c45ad3037809fd5645cde92faf02e4aee4b0e415f5
  - file: sib200/test.tsv
    url: https://raw.githubusercontent.com/dadelani/sib-200/593cea88519930f776c1a4a1980b6a35b39dca57/data/annotated/pes_Arab/test.tsv
    sha256: ff728acd25c9c78689f5e86439d9d793d296e330ad0fdb1d873814a0df6e06b9
