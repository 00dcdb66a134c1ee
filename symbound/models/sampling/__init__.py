"""Drawing models. They are only proposals, so nothing here is trusted."""
