"""The side effects that the readings of settings and data files share."""

from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.item_templates import SideEffectTemplate

COMMENT_POSITIONS = SideEffectTemplate(
    "comment-positions",
    ("/comments/*/above", "/comments/*/beside"),
    "the entries that comments stand above or beside",
    aspects=(Aspect.ORDER, Aspect.SORT, Aspect.POSITION),
    settings_aspects=(Aspect.SORT, Aspect.ABOVE, Aspect.BELOW),
)
KEY_ORDER = COMMENT_POSITIONS._replace(
    name="key-order", patterns=("/order", "/group_order"), description="the order of the keys and the groups"
)
