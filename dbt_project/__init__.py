"""The dbt project of the marts. It is a Python package so that it ships in the wheel."""
