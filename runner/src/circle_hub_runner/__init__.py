"""Has one agent review test cases on Circle Hub, and another verify the review."""
