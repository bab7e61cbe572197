"""Emulators of the five remote backends, which Terraform 0.11.14 and 1.15.5 accept."""
