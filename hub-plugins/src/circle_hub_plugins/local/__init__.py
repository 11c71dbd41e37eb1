"""What a command reads on the user's own machine, before it talks to a Hub.

No worker imports this package.
"""

from .files import printable, read_file_or_folder, read_local
from .folders import Upload, pack_files, pack_folder
from .project_file import PROJECT_FILE, Project, ProjectFile, project_file_for, read_project_file

__all__ = [
    "PROJECT_FILE",
    "Project",
    "ProjectFile",
    "Upload",
    "pack_files",
    "pack_folder",
    "printable",
    "project_file_for",
    "read_file_or_folder",
    "read_local",
    "read_project_file",
]
