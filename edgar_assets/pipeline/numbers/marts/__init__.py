"""The dbt marts: the project, the definitions that it is given, and the build that commits its results."""
