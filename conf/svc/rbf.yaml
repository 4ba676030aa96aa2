# Arguments of sklearn.svm.SVC
kernel: rbf # rbf | linear | poly | sigmoid
C: 100
gamma: 0.001 # a number | scale | auto
