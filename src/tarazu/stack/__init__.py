"""The default model: linear views of an article, blended on their held-out scores."""
