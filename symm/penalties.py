"""Named penalties, as plain expressions in `theta`, scaled for the criterion (y − θ)² + penalty.

In `symm.fit`, where the parameter has another name, pass that name as `of`.
"""

from symm._api.penalties import elastic_net, hard, mcp, ridge, scad, soft

__all__ = ["elastic_net", "hard", "mcp", "ridge", "scad", "soft"]
