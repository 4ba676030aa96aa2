"""The svm study's mathematics: the decision function and Platt scaling."""
