"""From findings to requests, and from requests to answers."""
