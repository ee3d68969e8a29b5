"""The APIs that models are asked through. Nothing outside this folder knows what goes over the wire."""
