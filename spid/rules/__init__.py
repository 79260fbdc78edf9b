"""The `rules` backend: finds projects by the wording that filers use for them, with no model and no key."""

from spid.rules.backend import RULES_VERSION, RulesBackend

__all__ = ["RULES_VERSION", "RulesBackend"]
