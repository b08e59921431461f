"""An error names the class that the program used, and never a base class that it has not heard of."""

import inspect

import pytest

import vitrail
from vitrail import Columns, CommandBuffer, Panel, Row

CLASSES = [
    each
    for each in map(vitrail.__getattr__, vitrail.__all__)
    if inspect.isclass(each) and not issubclass(each, Exception | Columns)  # only a query makes Columns
]


@pytest.mark.parametrize("kind", CLASSES, ids=lambda kind: kind.__name__)
def test_no_public_class_blames_its_base(kind):
    bases = [each.__name__ for each in kind.__mro__[1:] if each.__module__.startswith("vitrail.")]

    for values, named in [((), {"nonsense": 1}), ([{}], {"nonsense": 1}), ([object()] * 30, {})]:
        with pytest.raises(Exception) as caught:
            kind(*values, **named)
        assert [base for base in bases if str(caught.value).startswith((f"{base}(", f"{base}."))] == []


@pytest.mark.parametrize("kind", [Panel, Row])
@pytest.mark.parametrize("keyword", ["texture", "children"])
def test_a_group_lists_the_keywords_that_it_really_takes(kind, keyword):
    with pytest.raises(
        TypeError, match=rf"^{kind.__name__}\(\) has no keyword '{keyword}'.*Valid: width, .*gap, padding"
    ):
        kind(**{keyword: ()})


@pytest.mark.parametrize("named", [{}, {"nonsense": 1}])
def test_an_inherited_method_is_known_by_the_class_in_hand(named):
    with pytest.raises(TypeError, match=r"^CommandBuffer\.draw_mesh\(\)"):
        CommandBuffer().draw_mesh(**named)
