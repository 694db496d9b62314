"""What a user hands in: files, archives, manifests and their variants."""
