"""The passes between the gate and an engine. None of them changes which rows a query means."""
