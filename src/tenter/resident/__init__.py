"""The warm process behind `tenter hook`. It is only ever a cache of the engine."""
