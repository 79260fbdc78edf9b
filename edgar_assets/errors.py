"""The one exception tree. The command line prints any of these as a sentence, with no traceback.

EdgarAssetsError
├── ConfigurationError
│   └── DeclarationError
├── InputError
├── NotFoundError
├── FilingError
│   ├── TruncatedFilingError
│   └── LimitError
├── SourceError
│   ├── BadReplyError
│   ├── MissingAtSourceError
│   └── ThrottledError
├── StoreError
│   └── DamageError
└── RunError
"""

QUERY_INTERRUPTED = "Query interrupted"  # DuckDB's RuntimeError, which is what it makes of Ctrl-C


class EdgarAssetsError(Exception):
    """Something expected went wrong; the message names the cause and, where there is one, the cure."""


class ConfigurationError(EdgarAssetsError):
    """A setting is missing or invalid."""


class DeclarationError(ConfigurationError):
    """A table, stage or form is declared wrongly, or its code does not keep to the declaration."""


class InputError(EdgarAssetsError):
    """An argument, query or file given by the user cannot be used."""


class NotFoundError(EdgarAssetsError):
    """The dataset holds nothing under the requested id."""


class FilingError(EdgarAssetsError):
    """The bytes are not a filing that can be read."""


class TruncatedFilingError(FilingError):
    """The submission ends inside a document."""


class LimitError(FilingError):
    """The filing is past a stated limit of size or nesting."""


class SourceError(EdgarAssetsError):
    """An outside service gave no usable reply."""


class BadReplyError(SourceError):
    """No reply, a server's error, or a reply that was cut off or not what was asked for. Asking again may cure it."""


class MissingAtSourceError(SourceError):
    """The service says that the object does not exist."""


class ThrottledError(SourceError):
    """The service asked us to slow down."""


class StoreError(EdgarAssetsError):
    """The data folder or its catalog cannot be used as it is."""


class DamageError(StoreError):
    """A stored file is missing, or does not match its hash."""


class RunError(EdgarAssetsError):
    """A stage of the asset graph failed."""
