"""The microphone sense: arc detection, features and defect classes."""
