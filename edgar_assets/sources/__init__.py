"""The outside: the SEC and its request budget, calendar and file formats; iShares, FRED and Kaggle."""
