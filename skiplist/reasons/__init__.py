"""Reading what people say about a skip. Lists, sites and issues have no other vocabulary."""
