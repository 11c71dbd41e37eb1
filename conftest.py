"""Fixtures that the tests of every wheel may use."""

pytest_plugins = ["hub_bucket", "hub_databases", "hub_serving"]
