"""A list of requirements, and the cases that name each."""

from .ids import key_of, named_by
from .listing import requirements_in
from .matrix import Matrix, matrix_of

__all__ = ["Matrix", "key_of", "matrix_of", "named_by", "requirements_in"]
