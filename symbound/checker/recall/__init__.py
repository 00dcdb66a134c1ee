"""Not proving things twice, or one at a time: the keys of the cache, and proving ahead."""
