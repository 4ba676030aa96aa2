metric: log_loss # or accuracy, macro_f1, brier, ece, or one of your own
incumbent: stack # wins unless another is better by more than chance; null takes the best figure
