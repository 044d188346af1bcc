"""The edits that span a project. Each returns ``Changes``, and writes nothing."""
