"""The svm study: a table's preprocessing, the SVC, our decision function and its calibration."""
