"""The svm study's decision function."""
