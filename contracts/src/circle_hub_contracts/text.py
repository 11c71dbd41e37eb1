"""Text for people, in both Chinese and English."""

from enum import StrEnum
from operator import attrgetter
from typing import TYPE_CHECKING, Self

from .shape import Shape


class Language(StrEnum):
    ZH = "zh"
    EN = "en"


class Text(Shape):
    zh: str
    en: str

    @classmethod
    def plain(cls, text: str) -> Self:
        """Text that is not translated, such as a library's own message."""
        return cls(zh=text, en=text)

    def to(self, language: Language) -> str:
        """The text in this language, or in the other one if this one is empty."""
        return (self.zh or self.en) if language is Language.ZH else (self.en or self.zh)


class Term(StrEnum):
    """An enumeration whose members are declared as `NAME = value, Chinese label, English label`."""

    _labels: tuple[str, str]

    def __new__(cls, value: str, zh: str = "", en: str = "") -> Self:
        member = str.__new__(cls, value)
        member._value_ = value
        member._labels = (zh, en)
        return member

    if not TYPE_CHECKING:
        value = property(attrgetter("_value_"))  # An enum's own is written in Python, and slow.

    @property
    def label(self) -> Text:
        return Text(zh=self._labels[0], en=self._labels[1])
