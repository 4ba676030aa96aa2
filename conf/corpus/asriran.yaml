# 1,000 AsrIran articles in the publisher's 17 sections, collected by Nikronic/NLP-Fall18-UOG.
path: data/raw/downloads/asriran/out.jsonl
text: null
label: newsPath
label_level: 2
known_in_advance: null
date: null
split: null
classes: {}
min_class_size: 1
corrections: null
download:
  - file: asriran/out.jsonl
    url: https://raw.githubusercontent.com/Nikronic/NLP-Fall18-UOG/c73baaec19a7b452f2dcf6140d3881c781f65654/data/out.jsonl
    sha256: 905ce21b30730a4db02f86d9cdb3c0631d83f84afeeaa35bdefd14e546887cff
