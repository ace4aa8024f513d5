"""BLEU and CodeBLEU. A program is read once, after which a pair costs a few intersections."""
