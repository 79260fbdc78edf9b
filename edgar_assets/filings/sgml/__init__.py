"""The SGML wrapper of a submission: its header, its documents and their UU-encoded payloads."""
