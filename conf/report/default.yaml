accuracy: 0.95 # the report shows how many articles can be labelled this accurately
examples: 15 # rows quoted in each of the page's lists
print: [] # pdf, svg: also draw every figure in reports/print, for a paper
