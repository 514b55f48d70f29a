"""θ₀, and the evidence that it is the unique minimiser or root."""
