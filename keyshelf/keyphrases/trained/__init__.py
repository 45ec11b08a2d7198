"""The stages of `kp-use+`: tokens, tags, candidates, their evidence, and the model that weighs it."""
