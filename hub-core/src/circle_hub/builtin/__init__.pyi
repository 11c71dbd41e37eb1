from .placements import PlacementTask
from .referrals import REFERRAL_TASK, TOPICS, Referrals
from .tasks import PLACE_TASK, built_in_packs

__all__ = ["PLACE_TASK", "REFERRAL_TASK", "TOPICS", "PlacementTask", "Referrals", "built_in_packs"]
