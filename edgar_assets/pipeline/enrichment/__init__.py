"""Data from outside EDGAR: FRED series, and Kaggle datasets as claims."""
