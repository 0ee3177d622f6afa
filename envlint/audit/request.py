"""The settings of one generation run."""

from envlint.graders.protocol import Target, digest


class GenerationRequest(Target, kw_only=True):
    model: str | None = None
    samples: int = 20
    rollouts: int = 8
    max_tokens: int | None = None  # None keeps the environment's own cap, and 0 removes it
    cap_name: str | None = None  # what the endpoint calls the cap, once that has been checked
    temperature: float | None = None
    dummy: bool = False
    refresh: bool = False
    check_endpoint: bool = True

    @property
    def can_generate(self) -> bool:
        return self.dummy or self.endpoint is not None

    @property
    def resume_key(self) -> str:
        """A hash of all that must be the same for one request to resume the run of another.

        It names folders that users have on disk, so what is hashed cannot change.
        """
        same = "python endpoint model samples rollouts max_tokens temperature max_concurrent"
        settings = {key: getattr(self, key) for key in f"{same} env_args dummy refresh".split()}
        fixed = {"api_key": "", "probe": True, "allow_remote": False}
        return digest(settings | fixed | {"env": self.name, "extra": self.vf_eval_flags})
