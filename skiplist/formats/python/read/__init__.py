"""From a module's text to entries, and to where each is written."""
