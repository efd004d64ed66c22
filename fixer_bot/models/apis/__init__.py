"""The APIs that models are served by. Each module writes a request's body and reads the answer's."""
