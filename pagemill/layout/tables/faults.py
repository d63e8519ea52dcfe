"""What each fault of a grid costs. The unit is one cell that is surely wrong.

The same costs choose a table's columns and rows, and measure the fit of any grid.
"""

MISPLACED = 1.0
"""A phrase that is printed on the wrong side of a division between rows or columns."""
RULE_IN_CELL = 1.0
NUMBERS_IN_CELL = 1.25
"""Two numbers side by side in one cell."""
STACKED_NUMBERS = 1.4
"""One above the other. That is worse than a row with nothing but a number."""
GAP_IN_CELL = 0.4
"""Words far apart on one line of a cell. Justified text has such gaps too."""
NUMBER_BESIDE_TEXT = 0.7
"""The same where one side is a number, which is seldom part of justified text."""
GAP_IN_HEADING = 0.15
"""A column that only the header has is rare."""
SPAN_IN_BODY = 0.5
"""A phrase that runs over an unruled division, beside other phrases."""
SPAN_ALONE = 0.1
"""The same in the header, or alone on its line, where spans are usual."""
CUT_PHRASE = 0.3
CUT_AMOUNT = 1.0
"""A number parted from its sign."""
UNRULED_COLUMN = 0.2
"""For each line of print, in a table that rules its other columns."""

BREAK_IN_BOX = 0.07
"""A line break inside a cell that rules enclose, which needs no other reason."""
UNRULED_ROW_IN_BOXES = 0.5
UNRULED_ROW_IN_BANDS = 0.17
"""Rules between rows alone may also mark groups of rows."""
UNRULED_ROW_IN_FRAME = 0.1
ROW_WITHOUT_LABEL = 0.5
CELL_WITHOUT_LABEL = 0.25
"""For its second and third cell, since several columns may well break their lines at once."""
ROW_OF_ONE_CELL = 0.3
