"""The full names of the built-in tasks."""

PLACE_TASK = "knowledge.place"
REFERRAL_TASK = "referral.ask"
