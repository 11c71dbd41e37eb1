from .names import PLACE_TASK, REFERRAL_TASK
from .placements import PlacementTask
from .referrals import TOPICS, Referrals
from .tasks import built_in_packs

__all__ = ["PLACE_TASK", "REFERRAL_TASK", "TOPICS", "PlacementTask", "Referrals", "built_in_packs"]
