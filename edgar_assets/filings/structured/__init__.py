"""Readers of structured forms: 3, 4, 5, 13F, N-PORT, D, 144 and Schedules 13D and 13G."""
