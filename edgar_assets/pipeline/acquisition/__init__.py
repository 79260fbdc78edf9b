"""From a list of companies to their raw filings: the universe, its listings, the backfill and the live feed."""
