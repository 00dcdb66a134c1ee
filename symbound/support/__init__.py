"""Small services that every layer above the kernel shares."""
