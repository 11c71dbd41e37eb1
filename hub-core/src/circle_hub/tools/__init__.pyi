from .addresses import Addresses
from .advice import Advice
from .build_suggestions import BuildSuggestions
from .call_log import LoggedCall, prune_log_files
from .calls import Call, Channel
from .definitions import INSTRUCTIONS, TOOLS
from .dispatch import Toolbox
from .get_nodes import NodeReader, search_nodes
from .list_task_packs import TaskList
from .next_calls import NextCalls
from .paging import as_text, page
from .places import Places
from .resolve_reference import ReferenceResolver
from .shortening import Remainders, fitted
from .start_run import RunDescriptions
from .submit_result import Receipts
from .target_views import fact_nodes, item_nodes, projection
from .upload_file import UPLOAD_ROUTE, Uploads
from .views import View, Views

__all__ = [
    "INSTRUCTIONS",
    "TOOLS",
    "UPLOAD_ROUTE",
    "Addresses",
    "Advice",
    "BuildSuggestions",
    "Call",
    "Channel",
    "LoggedCall",
    "NextCalls",
    "NodeReader",
    "Places",
    "Receipts",
    "ReferenceResolver",
    "Remainders",
    "RunDescriptions",
    "TaskList",
    "Toolbox",
    "Uploads",
    "View",
    "Views",
    "as_text",
    "fact_nodes",
    "fitted",
    "item_nodes",
    "page",
    "projection",
    "prune_log_files",
    "search_nodes",
]
