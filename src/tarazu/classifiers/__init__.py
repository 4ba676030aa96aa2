"""Our scikit-learn estimators over word counts."""
