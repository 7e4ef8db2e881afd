"""The model card, and the recipes. The models themselves are in device/handspell/models/."""
