"""What a team has chosen to live with: ignore comments, settings by code, and a baseline."""
