"""What teaching, training and scoring do with a recorded clip: replay it, and pick its key frames."""
