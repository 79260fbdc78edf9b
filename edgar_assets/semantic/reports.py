"""Which forms are periodic reports. Amendments are not: most restate one Item, and would pass for the whole."""

PERIOD_KINDS = {
    **dict.fromkeys(["10-K", "10-K405", "10-KSB", "10-KSB40", "10KSB", "10KSB40", "10-KT", "20-F", "40-F"], "annual"),
    **dict.fromkeys(["10-Q", "10-QSB", "10QSB", "10-QT"], "quarterly"),
}
