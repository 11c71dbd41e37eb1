"""Circle Hub. This module imports nothing, so that `circle-hub --help` starts at once."""
