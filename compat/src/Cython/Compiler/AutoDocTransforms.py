"""Build scripts replace a method of this class, to change the signatures that `embedsignature` writes."""


class EmbedSignature:
    """Pyrolith never calls it, and warns if it was changed."""

    def _embed_signature(self, signature: str, docstring: str | None) -> str:
        return f"{signature}\n\n{docstring}" if docstring else signature


ORIGINAL = dict(vars(EmbedSignature))
