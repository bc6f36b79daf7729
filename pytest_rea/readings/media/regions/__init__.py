"""Close comparison of pictures, pages, sound and video: the options that ask for it, and the regions of an edit."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import BaseModel


def get_options_model() -> type[BaseModel]:
    from pytest_rea.readings.media.regions.options_model import DetailOptionsModel

    return DetailOptionsModel
