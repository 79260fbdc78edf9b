"""Comparing the tables of two stores."""

from edgar_assets.store.tables import RELATIONS

# Records of what one store did and when, rather than of what was filed.
OF_ONE_STORE = {"changes"}
# A vector's last bits depend on which other passages shared its batch.
ROUNDED = {"FLOAT": "round({}, 1)", "FLOAT[]": "len({})"}


def contents(store, leave_out=()):
    """Each table's row count and a hash of its rows, whatever their order."""
    found = {}
    with store.connect() as db:
        for name in RELATIONS.keys() - OF_ONE_STORE - set(leave_out):
            columns = [ROUNDED.get(c.type, "{}").format(f'"{c.name}"') for c in RELATIONS[name].columns]
            found[name] = db.execute(f"select count(*), sum(hash({', '.join(columns)})) from {name}").fetchone()
    return found
