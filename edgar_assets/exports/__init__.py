"""What leaves the store: snapshots for researchers, backups for operators, and versions for Kaggle."""
