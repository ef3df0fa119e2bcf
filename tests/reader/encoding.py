"""What the readers of plain and compressed packs have in common."""


class PackError(Exception):
    """The pack is damaged, or needs a later reader."""


def require(condition: bool, message: str) -> None:
    if not condition:
        raise PackError(message)
