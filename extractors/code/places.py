"""Where in a project's tree the code of operators can be."""

from functools import cache, lru_cache, partial

from extractors.code.languages import language_of
from extractors.data_files import word_list
from extractors.model.file_roles import FileRole, folders_outside_the_product, role_of, stem_of
from extractors.operators.catalogue import parts

words = partial(word_list, "code/words.toml")


@cache
def folders_without_operators() -> frozenset[str]:
    return folders_outside_the_product() | words("plumbing_folders")


@lru_cache(maxsize=2**16)
def is_source(path: str) -> bool:
    """Whether the code of an operator, or a list of them, could be in this file."""
    language = language_of(path)
    if not language or not folders_without_operators().isdisjoint(path.lower().split("/")[:-1]):
        return False
    return role_of(path) is FileRole.PRODUCT or not language.is_code


@lru_cache(maxsize=2**16)
def is_among_operators(path: str) -> bool:
    return not (words("operator_folders") | words("lowering")).isdisjoint(parts(path))


@lru_cache(maxsize=2**16)
def is_helper_path(path: str) -> bool:
    """Whether it holds helpers or passes. The nearest word decides: `transform/legalize_ops/nn.py` does not."""
    *folders, name = path.split("/")
    own_words = set(parts(stem_of(name)))
    if own_words & (words("aside") - words("groups")):
        return True
    if own_words & words("lowering"):
        return False
    for folder in reversed(folders):
        if not words("aside").isdisjoint(parts(folder)):
            return True
        if not words("operator_folders").isdisjoint(parts(folder)):
            return False
    return False


@lru_cache(maxsize=2**16)
def is_a_stand_in(path: str) -> bool:
    """`no_cuda.cpp` and `dummy_backend.rs` only refuse."""
    return any(words("stand_ins").intersection(parts(name)[:1]) for name in path.split("/"))
