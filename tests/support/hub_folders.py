"""Folders of invented cases."""


def written(number, title=None, expected=None):
    """One Markdown file for one case. Its step is on line 9."""
    result = f"Option {number} is shown" if expected is None else expected
    return (
        f"---\ntitle: {title or f'Set option {number}'}\nid: TC-{number}\npriority: P1\n---\n\n"
        f"## Steps\n\n1. Enter the value {number}\n" + f"\n## Expected\n\n{result}\n" * bool(result)
    )


def folder_of(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return root
