"""Keeps the library in step with its folders: scanning, the Celery workers, and what tends them."""
