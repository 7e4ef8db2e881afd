"""Rewrites, prunes and distils MediaPipe's two networks."""
