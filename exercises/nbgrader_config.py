"""nbgrader's settings for these exercises. Copy this file into your course's folder."""

from nbgrader.converters import GenerateAssignment

c = get_config()  # noqa: F821

# nbgrader blanks the answers. The cells that explain them must go as well.
c.TagRemovePreprocessor.enabled = True
c.TagRemovePreprocessor.remove_cell_tags = {"explanation"}
c.GenerateAssignment.preprocessors = [
    "nbconvert.preprocessors.TagRemovePreprocessor",
    *GenerateAssignment.preprocessors.default(),
]
