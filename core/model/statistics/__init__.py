"""The statistics of an estimate, which a result works out when asked."""
