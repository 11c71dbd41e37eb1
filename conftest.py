"""Fixtures that the tests of every wheel may use."""

import os

pytest_plugins = ["hub_bucket", "hub_databases", "hub_serving"]

# The command line follows the locale, and a developer's own Hub must not be reached.
os.environ["LC_ALL"] = "C.UTF-8"
os.environ.pop("CIRCLE_HUB_URL", None)
