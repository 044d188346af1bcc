def read(stream, source):  # type: ignore
    from skiplist.results.environment import Environment

    return [], Environment()
