# Arguments of sklearn.svm.SVC
kernel: rbf # rbf | linear | poly | sigmoid
# `search` cross-validates on the training rows. table=file does that, and the synthetic table takes
# 100 and 0.001. A value that you write in place of ${...} holds for any table.
C: ${oc.select:table.svc_default,100} # a number | search
gamma: ${oc.select:table.svc_default,0.001} # a number | search | scale | auto
