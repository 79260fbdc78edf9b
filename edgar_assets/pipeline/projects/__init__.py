"""The project layer's stages: they feed `spid` from the store and commit what it returns."""
