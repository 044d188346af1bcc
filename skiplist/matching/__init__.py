"""Which tests an entry covers."""
