"""What a reading pays for each liberty that it takes. The cheapest reading wins, and a tie is not answered."""

PREFERRED = -0.3
"""An idiom, which must beat the literal reading of its words."""
TIE_BREAK = 0.01
"""For a word that means nothing, so that a reading with a use for it wins."""
SLIGHT = 0.1
"""Yields to an equally plain reading."""
UNUSUAL = 0.35
RARE = 0.8
LAST_RESORT = 1.6
